"""Build the learner that a model's YAML names, and read from its class what it can do."""

from typing import Any, Literal

import numpy as np
from sklearn import config_context
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from evenhand.learning.targets import parameter_names, resolve
from evenhand.settings import ModelSpec

ScoreKind = Literal["probability", "margin", "vote"]
REDUCTIONS = (OneVsRestClassifier, OneVsOneClassifier)


def build(spec: ModelSpec, seed: int) -> Any:
    return _instantiate({"_target_": spec.target, **spec.parameters}, seed)


def _instantiate(value: Any, seed: int) -> Any:
    if isinstance(value, list):
        return [_instantiate(item, seed) for item in value]
    if not (isinstance(value, dict) and "_target_" in value):
        return value
    given = {name: _instantiate(item, seed) for name, item in value.items() if name != "_target_"}
    factory = resolve(value["_target_"], given)
    # Each fit has one core, and draws from the run's seed, unless the YAML says otherwise.
    implied = {"random_state": seed} | ({"n_jobs": 1} if _is_booster(factory) else {})
    return factory(**{name: item for name, item in implied.items() if name in parameter_names(factory)} | given)


def _is_booster(factory: Any) -> bool:
    return factory.__module__.startswith(("xgboost", "lightgbm"))


def takes_weights(estimator: Any) -> bool:
    if isinstance(estimator, Pipeline):
        return has_fit_parameter(estimator[-1], "sample_weight")
    return has_fit_parameter(estimator.estimator if isinstance(estimator, REDUCTIONS) else estimator, "sample_weight")


def fit_with_weights(estimator: Any, matrix: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> None:
    if isinstance(estimator, Pipeline):
        estimator.fit(matrix, labels, **{f"{estimator.steps[-1][0]}__sample_weight": weights})
    elif isinstance(estimator, REDUCTIONS):
        with config_context(enable_metadata_routing=True):
            estimator.estimator.set_fit_request(sample_weight=True)
            estimator.fit(matrix, labels, sample_weight=weights)
        for part in (estimator.estimator, *estimator.estimators_):
            vars(part).pop("_metadata_request", None)  # it points back at its owner, and skops cannot save a cycle
    else:
        estimator.fit(matrix, labels, sample_weight=weights)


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
