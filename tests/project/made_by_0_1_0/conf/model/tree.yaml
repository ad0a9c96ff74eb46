# One decision tree, grown in full.
_target_: sklearn.tree.DecisionTreeClassifier
_family_: tree
_categories_: codes
_search_:
  min_samples_leaf: {low: 1, high: 50, log: true}
max_depth: null
min_samples_leaf: 1
