# SMOTE inside the k-means clusters in which the class is common enough.
_target_: imblearn.over_sampling.KMeansSMOTE
sampling_strategy: auto
k_neighbors: 2
cluster_balance_threshold: auto
