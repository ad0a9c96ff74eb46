# imbalanced-learn's SMOTEENN: SMOTE, then remove rows whose neighbours disagree with them.
_target_: evenhand.learning.synthesis.smote
cleaning: enn
sampling_strategy: auto
k_neighbors: 5
