# Edit by neighbours, and remove the rows that mislead about the smallest class.
_target_: imblearn.under_sampling.NeighbourhoodCleaningRule
sampling_strategy: auto
n_neighbors: 3
threshold_cleaning: 0.5
