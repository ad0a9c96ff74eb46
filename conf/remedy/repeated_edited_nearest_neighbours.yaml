# Remove rows whose neighbours disagree with them, again and again.
_target_: imblearn.under_sampling.RepeatedEditedNearestNeighbours
sampling_strategy: auto
n_neighbors: 3
max_iter: 100
