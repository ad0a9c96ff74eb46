# SMOTE, then remove rows whose neighbours disagree with them.
_target_: evenhand.learning.synthesis.smote
cleaning: enn
k_neighbors: 5
distinct_per_row: null  # the cleaning judges by density, which repeats would hide
