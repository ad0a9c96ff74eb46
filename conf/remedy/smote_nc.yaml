# SMOTE for numbers with categories, which `smote` also chooses for such a table.
_target_: imblearn.over_sampling.SMOTENC
categorical_features: auto  # the table's categories
sampling_strategy: auto
k_neighbors: 5
