# The vote of the nearest rows.
_target_: sklearn.neighbors.KNeighborsClassifier
_family_: neighbours
_max_rows_: 50000
_search_:
  n_neighbors: {low: 1, high: 30, log: true}
  weights: {choices: [uniform, distance]}
n_neighbors: 5
weights: uniform
