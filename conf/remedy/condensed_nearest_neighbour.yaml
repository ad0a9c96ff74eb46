# Keep only the rows that a nearest-neighbour rule needs.
_target_: imblearn.under_sampling.CondensedNearestNeighbour
sampling_strategy: auto
n_seeds_S: 1
