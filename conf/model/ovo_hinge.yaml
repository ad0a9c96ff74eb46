# A linear SVM (squared hinge loss) for each pair of classes.
_target_: sklearn.multiclass.OneVsOneClassifier
_family_: reduction
estimator:
  _target_: sklearn.svm.LinearSVC
  C: 1.0
  tol: 0.01
