# A bag of AdaBoost models, each on its own undersample.
_target_: imblearn.ensemble.EasyEnsembleClassifier
_family_: boosting
_categories_: codes
_balances_itself_: true
n_estimators: 10
estimator:
  _target_: sklearn.ensemble.AdaBoostClassifier
  n_estimators: 15
  estimator:
    _target_: sklearn.tree.DecisionTreeClassifier
    max_depth: 3
