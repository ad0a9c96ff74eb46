# Not a published method: SMOTE that makes few different points and repeats them, so that fits are quicker.
_target_: evenhand.learning.synthesis.smote
k_neighbors: 5
distinct_per_row: 5  # at most this many different synthetic rows for each real one
