# Remove rows whose neighbours disagree with them.
_target_: imblearn.under_sampling.EditedNearestNeighbours
sampling_strategy: auto
n_neighbors: 3
kind_sel: all
