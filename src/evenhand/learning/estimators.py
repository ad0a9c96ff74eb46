"""Build the learner that a model's YAML names, and read from its class what it can do."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator, clone
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from evenhand.deciding.calibration import ScoreKind
from evenhand.learning.importing import construct
from evenhand.settings import ModelSpec

REDUCTIONS = (OneVsRestClassifier, OneVsOneClassifier)


def build(spec: ModelSpec, seed: int) -> Any:
    return construct(spec.target, spec.parameters, seed)


def takes_weights(estimator: Any) -> bool:
    if isinstance(estimator, Pipeline):
        return has_fit_parameter(estimator[-1], "sample_weight")
    return has_fit_parameter(estimator.estimator if isinstance(estimator, REDUCTIONS) else estimator, "sample_weight")


def fit_with_weights(estimator: Any, matrix: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> None:
    if isinstance(estimator, Pipeline):
        estimator.fit(matrix, labels, **{f"{estimator.steps[-1][0]}__sample_weight": weights})
    elif isinstance(estimator, REDUCTIONS):
        plain, estimator.estimator = estimator.estimator, _AsksForWeights(estimator.estimator)
        with config_context(enable_metadata_routing=True):
            estimator.fit(matrix, labels, sample_weight=weights)
        estimator.estimator, estimator.estimators_ = plain, [part.fitted_ for part in estimator.estimators_]
    else:
        estimator.fit(matrix, labels, sample_weight=weights)


class _AsksForWeights(BaseEstimator):
    """Gets a reduction to pass weights on. `set_fit_request` would leave a cycle, which skops cannot save."""

    __metadata_request__fit: ClassVar = {"sample_weight": True}

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        self.fitted_ = clone(self.estimator).fit(X, y, sample_weight=sample_weight)
        self.n_features_in_ = X.shape[1]
        return self


def score_kind(estimator: Any) -> ScoreKind:
    if hasattr(estimator, "predict_proba"):
        return "probability"
    # One-vs-one's decision function counts votes.
    has_margins = hasattr(estimator, "decision_function") and not isinstance(estimator, OneVsOneClassifier)
    return "margin" if has_margins else "vote"


def raw_scores(estimator: Any, matrix: np.ndarray, classes: int) -> np.ndarray:
    """A column for each class that the learner saw; the highest is its prediction."""
    if hasattr(estimator, "predict_proba"):
        return estimator.predict_proba(matrix)
    if hasattr(estimator, "decision_function"):
        margins = estimator.decision_function(matrix)
        return np.column_stack([-margins, margins]) if margins.ndim == 1 else margins
    return np.eye(classes)[estimator.predict(matrix)]
