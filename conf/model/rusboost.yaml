# AdaBoost with a fresh undersample for every tree.
_target_: imblearn.ensemble.RUSBoostClassifier
_family_: boosting
_categories_: codes
_balances_itself_: true
n_estimators: 50
learning_rate: 0.1
estimator:
  _target_: sklearn.tree.DecisionTreeClassifier
  max_depth: 4
