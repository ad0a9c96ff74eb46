# Remove rows whose neighbours disagree with them, with one neighbour, then two, up to `n_neighbors`.
_target_: imblearn.under_sampling.AllKNN
sampling_strategy: auto
n_neighbors: 3
