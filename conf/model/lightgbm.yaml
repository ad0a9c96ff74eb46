# Gradient-boosted trees, grown leaf by leaf.
_target_: lightgbm.LGBMClassifier
_family_: boosting
_categories_: codes
_search_:
  num_leaves: {low: 4, high: 48, log: true}
  learning_rate: {low: 0.03, high: 0.2, log: true}
  colsample_bytree: {low: 0.3, high: 1.0}
  min_child_samples: {low: 2, high: 50, log: true}
  extra_trees: {choices: [false, true]}
_large_:  # in a final on 10,000 rows or more
  _patience_: 20
  n_estimators: 800
  num_leaves: 48
  colsample_bytree: 0.4
  min_child_samples: 20
  reg_lambda: 5.0
n_estimators: 150
num_leaves: 20
learning_rate: 0.1
colsample_bytree: 0.5
min_child_samples: 8
reg_lambda: 0.5
max_delta_step: 2.0  # unbounded steps diverge on very rare classes
force_col_wise: true  # otherwise it picks a layout by timing both
verbose: -1
