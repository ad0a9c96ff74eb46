# scikit-learn's gradient boosting on binned columns.
_target_: sklearn.ensemble.HistGradientBoostingClassifier
_family_: boosting
_categories_: codes
_search_:
  learning_rate: {low: 0.05, high: 0.4, log: true}
  max_leaf_nodes: {low: 4, high: 48, log: true}
  min_samples_leaf: {low: 3, high: 50, log: true}
max_iter: 30
learning_rate: 0.25
max_leaf_nodes: 15
min_samples_leaf: 10
l2_regularization: 1.0
max_bins: 100
early_stopping: false  # its random validation rows would ignore data.group and data.time
