# A linear SVM (hinge loss) for each class against the rest.
_target_: sklearn.svm.LinearSVC
_family_: reduction
_search_:
  C: {low: 0.01, high: 30.0, log: true}
loss: hinge
C: 1.0
tol: 0.1  # LIBLINEAR's own default for this solver
