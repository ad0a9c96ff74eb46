"""`solver: auto` for logistic regression. The loss has one minimum, so the choice changes only the time to reach it."""

from typing import Any

from scipy.sparse import issparse
from sklearn.linear_model import LogisticRegression

from evenhand.learning.estimators import REDUCTIONS

FEW_WEIGHTS = 150  # up to here, a Hessian costs less than the steps that it saves
FEW_CLASSES = 20  # with more, L-BFGS settles on sparse columns in few steps


def settle_solver(estimator: Any, matrix: Any, classes: int) -> None:
    learner = estimator.estimator if isinstance(estimator, REDUCTIONS) else estimator
    if not (isinstance(learner, LogisticRegression) and learner.solver == "auto"):
        return
    weights = matrix.shape[1] * (classes if learner is estimator and classes > 2 else 1)
    if issparse(matrix):  # L-BFGS would spend longer on its history of the many weights than on the rows
        learner.set_params(solver="newton-cg" if classes <= FEW_CLASSES else "lbfgs")
    else:
        learner.set_params(solver="newton-cholesky" if weights <= FEW_WEIGHTS else "lbfgs")
