# SMOTE, then remove pairs of nearest rows that differ in class.
_target_: evenhand.learning.synthesis.smote
cleaning: tomek
k_neighbors: 5
distinct_per_row: 5
