# Gradient-boosted trees, grown level by level.
_target_: xgboost.XGBClassifier
_family_: boosting
_categories_: codes
_search_:
  n_estimators: {low: 50, high: 200, log: true}
  max_depth: {low: 2, high: 9}
  learning_rate: {low: 0.05, high: 0.3, log: true}
  colsample_bynode: {low: 0.2, high: 1.0}
  min_child_weight: {low: 0.05, high: 5.0, log: true}
_large_:  # in a final on 10,000 rows or more
  _patience_: 15
  n_estimators: 600
  max_depth: 7
  learning_rate: 0.15
  colsample_bynode: 0.3
  min_child_weight: 1.0
  reg_lambda: 10.0
  subsample: 0.8
n_estimators: 60
max_depth: 5
learning_rate: 0.2
colsample_bynode: 0.4
min_child_weight: 0.3
max_bin: 256
