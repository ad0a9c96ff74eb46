# Multinomial logistic regression with an L1 penalty, which sets weak weights to zero.
_target_: sklearn.linear_model.LogisticRegression
_family_: softmax
_max_rows_: 20000
_search_:
  C: {low: 0.01, high: 100.0, log: true}
C: 3.0
l1_ratio: 1.0
solver: saga
max_iter: 60
tol: 0.005
