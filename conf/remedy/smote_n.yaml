# SMOTE for categories alone: every value of every column is taken as a level.
_target_: imblearn.over_sampling.SMOTEN
sampling_strategy: auto
k_neighbors: 5
