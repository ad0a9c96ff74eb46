# Evenhand's primary Hydra config. Later sources win:
#   the preset and the engine, every file of model/ and remedy/, this file, params.yaml, the command line.
# A setting that none of them holds has its default; `evenhand run --help` lists the keys.
defaults:
  - preset: default
  - engine: local
  - catalogue # every file of model/ and remedy/, as model.<name> and remedy.<name>
  - _self_
