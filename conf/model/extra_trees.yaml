# Trees on all rows, with split points drawn at random.
_target_: sklearn.ensemble.ExtraTreesClassifier
_family_: bagging
_categories_: codes
_search_:
  max_features: {low: 0.2, high: 1.0}
  min_samples_leaf: {low: 1, high: 8, log: true}
n_estimators: 50
max_features: 0.5
min_samples_leaf: 1
min_samples_split: 0.0001  # a share of the rows: it bounds the trees' size above 20,000 rows
