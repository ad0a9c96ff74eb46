# SAMME over shallow trees, each grown on at most `rows` rows drawn by their boosting weights.
_target_: sklearn.ensemble.AdaBoostClassifier
_family_: boosting
_categories_: codes
n_estimators: 40
learning_rate: 0.7
estimator:
  _target_: evenhand.learning.learners.sampled_tree.SampledTree
  max_depth: 4
  rows: 600  # null grows every tree on all rows
