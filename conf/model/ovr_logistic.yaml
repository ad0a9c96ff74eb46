# A logistic regression for each class against the rest.
_target_: sklearn.multiclass.OneVsRestClassifier
_family_: reduction
estimator:
  _target_: sklearn.linear_model.LogisticRegression
  C: 3.0
  solver: auto
  max_iter: 200
  tol: 0.0003
