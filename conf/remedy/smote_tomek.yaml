# imbalanced-learn's SMOTETomek: SMOTE, then remove pairs of nearest rows that differ in class.
_target_: evenhand.learning.synthesis.smote
cleaning: tomek
sampling_strategy: auto
k_neighbors: 5
