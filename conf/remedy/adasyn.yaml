# SMOTE with more points where other classes crowd in.
_target_: evenhand.learning.synthesis.smote
variant: adasyn
k_neighbors: 5
distinct_per_row: 5
