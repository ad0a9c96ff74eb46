# Evenhand's primary Hydra config. A later source wins: the entries below in order, params.yaml, the command line.
# A setting that none of them holds has its default; `evenhand run --help` lists them all.
defaults:
  - catalogue # every file of model/ and remedy/, as model.<name> and remedy.<name>
  - engine: local
  - preset: default
  - _self_
