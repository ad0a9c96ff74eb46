"""What a fitted learner shows of its workings, noted for the report while the learner is at hand."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.ensemble import AdaBoostClassifier, ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import LinearSVC

from evenhand.learning.fitting import Fitted
from evenhand.learning.learners.forest import Forest
from evenhand.learning.rows import thin
from evenhand.scoring.metrics import METRICS, Tally, confusion
from evenhand.table.encoding import Encoded

GROWTH_ROWS = 2000
GROWTH_SIZES = (1, 2, 3, 5, 8, 12, 20, 30, 40, 60, 80, 120, 200, 300, 500, 1000)


def inspect_fit(fitted: Fitted, scored: Encoded, truth: np.ndarray, with_growth: bool) -> dict[str, Any]:
    estimator, details = fitted.estimator, dict[str, Any]()
    if isinstance(estimator, OneVsRestClassifier | OneVsOneClassifier):
        details["binary_classifiers"] = len(estimator.estimators_)
    elif isinstance(estimator, LinearSVC):
        details["binary_classifiers"] = len(estimator.coef_)
    if isinstance(estimator, MLPClassifier) and estimator.solver != "lbfgs":
        details["loss_curve"] = [round(float(loss), 5) for loss in estimator.loss_curve_]
        details["max_epochs"] = estimator.max_iter
    if with_growth and (growth := _growth(fitted, scored, truth)):
        details["growth"] = growth
    return details


def _growth(fitted: Fitted, scored: Encoded, truth: np.ndarray) -> list[dict[str, float]]:
    """Held-out scores of an ensemble's first 1, 2, 3, 5, ... members."""
    kept, stands_for = thin(truth, GROWTH_ROWS, seed=0)
    points = []
    for size, predicted in _staged_predictions(fitted.estimator, fitted.view(scored[kept])):
        tally = Tally.of(confusion(truth[kept], fitted.seen[predicted], len(fitted.restore), stands_for))
        points.append({"members": size} | {name: float(METRICS[name](tally, 1)) for name in ("f1_macro", "error_rate")})
    return points


def _staged_predictions(estimator: Any, matrix: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    library = type(estimator).__module__.partition(".")[0]
    if isinstance(estimator, Forest | ExtraTreesClassifier):
        trees = (estimator.portable() if isinstance(estimator, Forest) else estimator).estimators_
        total = np.zeros((len(matrix), len(estimator.classes_)))
        for size, tree in enumerate(trees, 1):
            total += tree.predict_proba(matrix)
            if size in _sizes(len(trees)):
                yield size, total.argmax(axis=1)
    elif isinstance(estimator, AdaBoostClassifier | HistGradientBoostingClassifier):
        stages = list(estimator.staged_predict(matrix))
        yield from ((size, stages[size - 1]) for size in _sizes(len(stages)))
    elif library == "xgboost" and estimator.booster != "gblinear":
        for size in _sizes(1 + getattr(estimator, "best_iteration", estimator.get_booster().num_boosted_rounds() - 1)):
            yield size, estimator.predict(matrix, iteration_range=(0, size))
    elif library == "lightgbm":
        for size in _sizes(estimator.booster_.current_iteration()):
            yield size, estimator.predict(matrix, num_iteration=size)


def _sizes(members: int) -> list[int]:
    return [*(size for size in GROWTH_SIZES if size < members), members]
