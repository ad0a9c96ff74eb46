# Softmax regression on the features' squares and products, sketched to a fixed number of columns.
_target_: sklearn.pipeline.Pipeline
_family_: softmax
_max_rows_: 50000
steps:
  - - map
    - {_target_: sklearn.kernel_approximation.Nystroem, kernel: poly, degree: 2, coef0: 1, n_components: 200}
  - - softmax
    - {_target_: sklearn.linear_model.LogisticRegression, C: 3.0, max_iter: 100, tol: 0.0005}
