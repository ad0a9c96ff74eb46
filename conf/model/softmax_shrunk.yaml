# Softmax regression with a hundred times the penalty, which suits a table with many columns for its rows.
_target_: sklearn.linear_model.LogisticRegression
_family_: softmax
C: 0.03
solver: auto
max_iter: 200
tol: 0.0003
