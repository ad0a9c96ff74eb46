# Keep the rows that lie nearest to the smallest class.
_target_: imblearn.under_sampling.NearMiss
sampling_strategy: auto
version: 1
n_neighbors: 3
