# One pass of condensing, then remove Tomek links.
_target_: imblearn.under_sampling.OneSidedSelection
sampling_strategy: auto
n_seeds_S: 1
