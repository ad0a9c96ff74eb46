"""What comes of acting only on the rows that score highest: the likeliest of a class, or the surest answers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evenhand.scoring.predictions import Predictions
from evenhand.scoring.proportions import Proportion

EDGE = 0.25  # the rows within this part of a budget, to either side, show how often a marginal row is a hit


@dataclass(frozen=True)
class Budget:
    """The intervals allow for the bar moving with the rows: each that rises above it pushes a marginal one out."""

    share: float  # of all rows
    bar: float  # the lowest score that is acted on
    predictions: Predictions
    hits: np.ndarray
    taken: np.ndarray
    used: float  # the share that whole rows come to
    marginal: float  # how often a row near the bar is a hit

    @cached_property
    def precision(self) -> Proportion:
        value = np.average(self.hits, weights=self.taken * self.predictions.row_weights)
        return self.predictions.proportion(self.hits, self.taken, (value - self.marginal) * (self.taken - self.used))

    @cached_property
    def recall(self) -> Proportion:
        return self.predictions.proportion(self.taken, self.hits, -self.marginal * (self.taken - self.used))

    @property
    def lift(self) -> Proportion:
        """How many times the hits of acting on rows at random."""
        own = self.recall
        return replace(own, value=own.value / self.used, low=own.low / self.used, high=own.high / self.used)


@dataclass(frozen=True)
class ClassInQueue:
    """What a review queue does to the rows of one class."""

    alone: Proportion  # of its rows, those that nobody reviews
    recall: Proportion  # of those, the ones answered rightly
    lost: Proportion  # of its rows, those answered wrongly with nobody looking


def for_class(predictions: Predictions, label: int, budgets: Sequence[float]) -> list[Budget]:
    """The rows likeliest to be of the class are taken first."""
    return _at_the_top(predictions, predictions.probabilities[:, label], predictions.truth == label, budgets)


def handled_alone(predictions: Predictions, shares: Sequence[float]) -> list[Budget]:
    """The surest answers go unreviewed. Each `precision` is their accuracy."""
    return _at_the_top(predictions, predictions.confidence, predictions.predicted == predictions.truth, shares)


def class_in_queue(predictions: Predictions, label: int, bars: Sequence[float]) -> list[ClassInQueue]:
    """At each bar on confidence."""
    own = predictions.take(predictions.truth == label)
    right, share = own.predicted == label, own.proportion
    masks = (own.confidence >= bar for bar in bars)
    return [ClassInQueue(share(alone), share(right, alone), share(alone & ~right)) for alone in masks]


def _at_the_top(
    predictions: Predictions, scores: np.ndarray, hits: np.ndarray, shares: Sequence[float]
) -> list[Budget]:
    """A share that is too small for a single row is left out."""
    shuffled = np.random.default_rng(0).permutation(len(scores))  # breaks ties, as the rows may come sorted by class
    order, weights = shuffled[np.argsort(-scores[shuffled], kind="stable")], predictions.row_weights
    spent, found = (np.append(0, np.cumsum(part[order])) / weights.sum() for part in (weights, weights * hits))

    def budget(share: float, rows: int) -> Budget:
        taken, used = np.zeros(len(order), bool), float(spent[rows])
        taken[order[:rows]] = True
        low, high = used * (1 - EDGE), min(used * (1 + EDGE), 1)
        marginal = float(np.interp(high, spent, found) - np.interp(low, spent, found)) / (high - low)
        return Budget(share, float(scores[order[rows - 1]]), predictions, hits, taken, used, marginal)

    counts = np.searchsorted(spent, np.add(shares, 1e-9)) - 1
    return [budget(share, rows) for share, rows in zip(shares, counts, strict=True) if rows]
