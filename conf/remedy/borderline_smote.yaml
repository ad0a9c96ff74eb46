# SMOTE from the rows that lie near another class.
_target_: evenhand.learning.synthesis.smote
variant: borderline
k_neighbors: 5
distinct_per_row: 5
