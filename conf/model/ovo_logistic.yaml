# A logistic regression for each pair of classes.
_target_: sklearn.multiclass.OneVsOneClassifier
_family_: reduction
estimator:
  _target_: sklearn.linear_model.LogisticRegression
  C: 3.0
  solver: auto
  max_iter: 200
  tol: 0.0003
