# Multinomial logistic regression with an L2 penalty.
_target_: sklearn.linear_model.LogisticRegression
_family_: softmax
_search_:
  C: {low: 0.01, high: 100.0, log: true}
C: 3.0
solver: auto
max_iter: 200
tol: 0.0003
