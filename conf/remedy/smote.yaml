# imbalanced-learn's SMOTE: points between a class's rows and their neighbours. With categories, SMOTE-NC or SMOTE-N.
_target_: evenhand.learning.synthesis.smote
sampling_strategy: auto
k_neighbors: 5
