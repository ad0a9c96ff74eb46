# Replace each larger class by its k-means centres.
_target_: imblearn.under_sampling.ClusterCentroids
sampling_strategy: auto
voting: auto
