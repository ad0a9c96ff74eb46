"""A model's answers for rows whose labels are known."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evenhand.scoring.proportions import Proportion, wilson
from evenhand.scoring.uncertainty import DEVIATIONS, effective_groups, student, typical_weight


@dataclass(frozen=True)
class Predictions:
    positions: np.ndarray
    truth: np.ndarray
    groups: np.ndarray  # the units that are resampled
    probabilities: np.ndarray  # a column for each class
    predicted: np.ndarray
    repeats: int = 1
    widening: float = 1.0
    weights: np.ndarray | None = None  # where the classes' real shares are not those of these rows

    @cached_property
    def row_weights(self) -> np.ndarray:
        return np.ones(len(self.truth)) if self.weights is None else self.weights

    @cached_property
    def once(self) -> np.ndarray:
        """Where each row of the table first comes: a repeat of the folds brings no new rows."""
        return np.sort(np.unique(self.positions, return_index=True)[1])

    @cached_property
    def confidence(self) -> np.ndarray:
        """The probability of the predicted class, which a rule can make another than the likeliest."""
        return self.probabilities[np.arange(len(self.predicted)), self.predicted]

    def take(self, rows: np.ndarray) -> "Predictions":
        names = ("positions", "truth", "groups", "probabilities", "predicted", "weights")
        return replace(self, **{name: own[rows] for name in names if (own := getattr(self, name)) is not None})

    def proportion(
        self, happened: np.ndarray, among: np.ndarray | None = None, drift: np.ndarray | float = 0.0
    ) -> Proportion:
        """Both are masks over the rows. The interval allows for weights, groups and repeats. No rows give NaN.

        Where the masks come from a bar that was set on these rows, `drift` is each row's pull on the share through it.
        """
        weights = self.row_weights
        counted = weights if among is None else weights * among
        hits, misses = counted @ happened, counted @ ~happened
        if not hits + misses:
            return Proportion(np.nan, 0.0, 1.0, 0, 0)
        value = float(hits / (hits + misses))
        groups, inflation = self._dependence(counted * (happened - value), weights * drift)
        # A precision's next false alarm may be of a class that has none yet, and that weighs far more than the hits.
        class_has_hits = np.bincount(self.truth, happened)[self.truth]
        pool = counted if class_has_hits[~happened].any() else weights
        hit, miss = (inflation * (typical_weight(pool[side]) or typical_weight(pool)) for side in (happened, ~happened))
        errors = DEVIATIONS * student(groups - 1)
        low, high = (float(wilson(hits, misses, side * errors, (hit, miss))) for side in (-1, 1))
        found, rows = (round(np.count_nonzero(part) / self.repeats) for part in (counted[happened], counted))
        return Proportion(value, min(low, value), max(high, value), found, rows)

    @cached_property
    def _group_numbers(self) -> tuple[np.ndarray, float]:
        _, numbers, sizes = np.unique(self.groups, return_inverse=True, return_counts=True)
        return numbers, effective_groups(sizes)

    def _dependence(self, residuals: np.ndarray, pulls: np.ndarray) -> tuple[float, float]:
        """The groups' effective number, and how many rows it takes to tell as much as an independent one."""
        (numbers, groups), whole = self._group_numbers, residuals + pulls
        whole = whole - whole.mean()
        if not residuals.any():
            return groups, self.repeats
        by_group = np.bincount(numbers, whole)
        variance = max(by_group @ by_group * groups / max(groups - 1, 1), self.repeats * whole @ whole)
        return groups, float(variance / (residuals @ residuals)) or 1.0
