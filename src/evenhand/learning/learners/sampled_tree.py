"""A weak learner for boosting whose cost does not grow with the table."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier


class SampledTree(ClassifierMixin, BaseEstimator):
    """A tree grown on about `rows` rows, drawn by weight, or on all with `rows=None`.

    Boosting piles its weight on a few hard rows. Those are all kept; the light ones are sampled and
    reweighted, so each split sees an unbiased picture of the whole.
    """

    def __init__(self, max_depth: int = 3, rows: int | None = 1000, random_state: int | None = None) -> None:
        self.max_depth = max_depth
        self.rows = rows
        self.random_state = random_state

    def fit(self, matrix: np.ndarray, labels: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        # Many rows share a weight, so splits often tie, and the last bit of a weight would choose between them. That
        # bit comes from the processor's `exp`, and one other split changes every later round. So it is rounded away.
        weights = np.ones(len(labels)) if sample_weight is None else sample_weight.astype(np.float32).astype(float)
        self.classes_ = np.flatnonzero(np.bincount(labels))
        if self.rows and len(labels) > self.rows:
            self.note_ = f"Each tree was grown on {self.rows:,} rows, drawn by their boosting weights."
            # Priority sampling (Duffield, Lund and Thorup 2007).
            priority = weights / (1 - np.random.default_rng(self.random_state).random(len(labels)))
            bar = np.partition(priority, -self.rows)[-self.rows]
            kept = priority >= bar
            matrix, labels, weights = matrix[kept], labels[kept], np.maximum(weights[kept], bar)
        tree = DecisionTreeClassifier(max_depth=self.max_depth, random_state=self.random_state)
        self.tree_ = tree.fit(_as_float32(matrix), labels, weights, check_input=False)
        return self

    def predict(self, matrix: np.ndarray) -> np.ndarray:
        class_of_node = self.tree_.classes_[self.tree_.tree_.value[:, 0].argmax(axis=1)]
        return class_of_node[self.tree_.apply(_as_float32(matrix), check_input=False)]


def _as_float32(matrix: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(matrix, dtype=np.float32)
