# Trees on bootstrap samples, each split chosen among a few random columns.
_target_: evenhand.learning.learners.forest.Forest
_family_: bagging
_categories_: codes
_search_:
  max_features: {low: 0.1, high: 0.8}
  min_samples_leaf: {low: 1, high: 10, log: true}
n_estimators: 60
max_features: sqrt
min_samples_leaf: 1
