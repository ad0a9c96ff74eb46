"""Scores of decisions. All follow from a few counts for each class, so thousands of resamples score at once."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


def confusion(truth: np.ndarray, predicted: np.ndarray, classes: int, weights: np.ndarray | None = None) -> np.ndarray:
    """Truth by row, prediction by column."""
    pairs = truth.astype(np.intp) * classes + predicted
    return np.bincount(pairs, weights, minlength=classes**2).reshape(classes, classes)


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """Nothing out of nothing scores zero."""
    return top / np.where(bottom > 0, bottom, np.inf)


@dataclass(frozen=True)
class Tally:
    """The last axis is the class; any axes before it hold separate cases."""

    hits: np.ndarray
    predicted: np.ndarray
    actual: np.ndarray
    cost: np.ndarray  # run up by the rows of each true class

    @classmethod
    def of(cls, matrix: np.ndarray, costs: np.ndarray | None = None) -> "Tally":
        costs = 1 - np.eye(matrix.shape[-1]) if costs is None else costs
        return cls(np.einsum("...ii->...i", matrix), matrix.sum(-2), matrix.sum(-1), (matrix * costs).sum(-1))

    def changed(self, change: Callable[[np.ndarray], np.ndarray]) -> "Tally":
        return Tally(change(self.hits), change(self.predicted), change(self.actual), change(self.cost))

    @property
    def rows(self) -> np.ndarray:
        return self.actual.sum(-1)

    @property
    def precision(self) -> np.ndarray:
        return ratio(self.hits, self.predicted)

    @property
    def recall(self) -> np.ndarray:
        return ratio(self.hits, self.actual)

    @property
    def rate(self) -> np.ndarray:
        """The share of rows that get each label."""
        return ratio(self.predicted, self.rows[..., None])

    def fbeta(self, beta: float = 1.0) -> np.ndarray:
        return ratio((1 + beta**2) * self.hits, beta**2 * self.actual + self.predicted)

    def macro(self, values: np.ndarray) -> np.ndarray:
        """The mean over the classes that have rows here, which is one list for everything scored on these rows."""
        return ratio((values * (self.actual > 0)).sum(-1), (self.actual > 0).sum(-1))

    def weighted(self, values: np.ndarray) -> np.ndarray:
        return ratio((values * self.actual).sum(-1), self.rows)

    @property
    def accuracy(self) -> np.ndarray:
        return ratio(self.hits.sum(-1), self.rows)

    @property
    def g_mean(self) -> np.ndarray:
        recalls = np.where(self.actual > 0, self.recall, 1)
        return np.prod(recalls ** ratio(np.ones(1), (self.actual > 0).sum(-1, keepdims=True)), axis=-1)

    @property
    def mcc(self) -> np.ndarray:
        actual, predicted = (ratio(counts, self.rows[..., None]) for counts in (self.actual, self.predicted))
        spread = (1 - (predicted**2).sum(-1)) * (1 - (actual**2).sum(-1))
        return ratio(self.accuracy - (actual * predicted).sum(-1), np.sqrt(np.where(spread > 1e-14, spread, 0)))


METRICS: dict[str, Callable[[Tally, float], np.ndarray]] = {
    "f1_macro": lambda tally, beta: tally.macro(tally.fbeta()),
    "f1_weighted": lambda tally, beta: tally.weighted(tally.fbeta()),
    "precision_macro": lambda tally, beta: tally.macro(tally.precision),
    "precision_weighted": lambda tally, beta: tally.weighted(tally.precision),
    "recall_macro": lambda tally, beta: tally.macro(tally.recall),
    "recall_weighted": lambda tally, beta: tally.weighted(tally.recall),
    "accuracy": lambda tally, beta: tally.accuracy,
    "error_rate": lambda tally, beta: 1 - tally.accuracy,
    "fbeta_macro": lambda tally, beta: tally.macro(tally.fbeta(beta)),
    "fbeta_weighted": lambda tally, beta: tally.weighted(tally.fbeta(beta)),
    # With one label a row, every micro average is the accuracy.
    **{f"{name}_micro": lambda tally, beta: tally.accuracy for name in ("precision", "recall", "f1", "fbeta")},
    "balanced_accuracy": lambda tally, beta: tally.macro(tally.recall),
    "g_mean": lambda tally, beta: tally.g_mean,
    "mcc": lambda tally, beta: tally.mcc,
    "cost": lambda tally, beta: ratio(tally.cost.sum(-1), tally.rows),
}


def direction(metric: str) -> int:
    """1 where higher is better, -1 where lower is."""
    return -1 if metric in ("cost", "cross_entropy", "brier") else 1


def limits(metric: str) -> tuple[float, float]:
    """The least and the most that it can be."""
    return -1 if metric == "mcc" else 0, 1 if direction(metric) > 0 else np.inf


def summarise(matrix: np.ndarray, beta: float = 2.0, costs: np.ndarray | None = None) -> dict[str, float]:
    """Every metric of one confusion matrix; the mean cost a row only where costs are given."""
    tally = Tally.of(matrix, costs)
    return {name: float(score(tally, beta)) for name, score in METRICS.items() if name != "cost" or costs is not None}


def by_class(matrix: np.ndarray, beta: float) -> dict[str, np.ndarray]:
    tally = Tally.of(matrix)
    scores = {"precision": tally.precision, "recall": tally.recall, "f1": tally.fbeta()}
    return scores | {"support": tally.actual, "fbeta": tally.fbeta(beta)}
