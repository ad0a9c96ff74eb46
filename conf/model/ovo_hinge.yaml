# A linear SVM (hinge loss) for each pair of classes.
_target_: sklearn.multiclass.OneVsOneClassifier
_family_: reduction
estimator:
  _target_: sklearn.svm.LinearSVC
  loss: hinge
  C: 1.0
  tol: 0.1  # LIBLINEAR's own default for this solver
