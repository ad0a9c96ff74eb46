# imbalanced-learn's ADASYN: more points where other classes crowd in.
_target_: evenhand.learning.synthesis.smote
variant: adasyn
sampling_strategy: auto
k_neighbors: 5
