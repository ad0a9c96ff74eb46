"""Ensembles of trees, asked directly. Their wrappers' checks, tree by tree, are most of what one row costs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from evenhand.champion.flat_trees import FlatTrees, of_lightgbm, of_xgboost
from evenhand.deciding.calibration import softmax
from evenhand.learning.learners.sampled_tree import SampledTree

Chances = Callable[[np.ndarray], np.ndarray]  # from a float32 matrix with no gaps
LIBRARIES = ("sklearn.", "imblearn.", "xgboost.", "lightgbm.")
FORESTS = ("RandomForestClassifier", "ExtraTreesClassifier", "BalancedRandomForestClassifier")


@dataclass(frozen=True)
class Shortcut:
    chances: Chances

    def predict_proba(self, matrix: np.ndarray) -> np.ndarray:
        return self.chances(np.ascontiguousarray(matrix, dtype=np.float32))


def quickest(estimator: Any) -> Any:
    """Something that gives the estimator's probabilities: a shortcut if there is one, or else the estimator."""
    chances = _shortcut(estimator)
    return Shortcut(chances) if chances else estimator


def _shortcut(estimator: Any) -> Chances | None:
    kind = _library_class(estimator)
    if kind == "DecisionTreeClassifier" or kind in FORESTS:
        return partial(_forest, [tree.tree_ for tree in getattr(estimator, "estimators_", [estimator])])
    if kind in ("AdaBoostClassifier", "RUSBoostClassifier"):
        return _ballots(estimator)
    if kind == "EasyEnsembleClassifier":
        parts = [pipeline[-1] for pipeline in estimator.estimators_]  # the step before it only samples
        whole = all(len(part.classes_) == len(estimator.classes_) for part in parts)
        shortcuts = [_shortcut(part) for part in parts]
        return partial(_bag, shortcuts, estimator.estimators_features_) if whole and all(shortcuts) else None
    return _booster(estimator, kind)


def _booster(estimator: Any, kind: str) -> Chances | None:
    if kind == "LGBMClassifier" and estimator.objective_ in ("binary", "multiclass"):
        margins = partial(estimator.booster_.predict, raw_score=True, num_threads=1)
        return _Booster(estimator, margins, partial(of_lightgbm, estimator.booster_))
    if kind == "XGBClassifier" and estimator.objective in ("binary:logistic", "multi:softprob"):
        flatten = partial(of_xgboost, estimator.get_booster(), getattr(estimator, "best_iteration", -1) + 1)
        margins = partial(estimator.predict, output_margin=True)
        return _Booster(estimator, margins, flatten) if np.isnan(estimator.missing) else None
    return None


@dataclass
class _Booster:
    estimator: Any
    margins: Chances
    flatten: Callable[[], FlatTrees | None]

    @cached_property
    def _flat(self) -> tuple[FlatTrees, np.ndarray] | None:
        """The trees, and the margins from which the library starts."""
        trees, zeros = self.flatten(), np.zeros((1, self.estimator.n_features_in_), np.float32)
        return (trees, self.margins(zeros).ravel() - trees.margins(zeros[0])) if trees else None

    def __call__(self, matrix: np.ndarray) -> np.ndarray:
        if len(matrix) > 1 or self._flat is None:
            return self.estimator.predict_proba(matrix)
        trees, start = self._flat
        margins = start + trees.margins(matrix[0])
        return softmax(np.append(0, margins) if len(margins) == 1 else margins)[None]


def _library_class(estimator: Any) -> str:
    """By name, so that no library need be installed. A user's subclass may predict otherwise."""
    return type(estimator).__name__ if type(estimator).__module__.startswith(LIBRARIES) else ""


def _ballots(booster: Any) -> Chances | None:
    """SAMME: each tree adds its weight to the class of its leaf, and takes as much from the others together."""
    trees = [part.tree_ if type(part) is SampledTree else part for part in booster.estimators_]
    if any(_library_class(tree) != "DecisionTreeClassifier" for tree in trees):
        return None
    others, ballots = len(booster.classes_) - 1, []
    for tree, weight in zip(trees, booster.estimator_weights_, strict=False):  # boosting may have stopped early
        chosen = tree.classes_[tree.tree_.value[:, 0].argmax(axis=1), None] == booster.classes_
        ballots.append((tree.tree_, np.where(chosen, weight, -weight / others)))
    return partial(_boosted, ballots, booster.estimator_weights_.sum() * others)


def _forest(trees: list[Any], matrix: np.ndarray) -> np.ndarray:
    return np.divide(sum(tree.predict(matrix) for tree in trees), len(trees))


def _boosted(ballots: list[tuple[Any, np.ndarray]], total: float, matrix: np.ndarray) -> np.ndarray:
    return softmax(np.transpose(sum(by_node.take(tree.apply(matrix), axis=0) for tree, by_node in ballots)) / total).T


def _bag(parts: list[Any], columns: list[np.ndarray], matrix: np.ndarray) -> np.ndarray:
    return np.mean([part(matrix[:, own]) for part, own in zip(parts, columns, strict=True)], axis=0)
