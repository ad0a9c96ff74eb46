# Trees on bootstrap samples, each free to split on any column.
_target_: evenhand.learning.learners.forest.Forest
_family_: bagging
_categories_: codes
n_estimators: 30
max_features: null
min_samples_leaf: 1
