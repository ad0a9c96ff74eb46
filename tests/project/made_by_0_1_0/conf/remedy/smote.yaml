# Grow every class with points between its rows and their neighbours.
_target_: evenhand.learning.synthesis.smote
k_neighbors: 5
distinct_per_row: 5  # at most this many different synthetic rows for each real one, then repeats; null for no bound
