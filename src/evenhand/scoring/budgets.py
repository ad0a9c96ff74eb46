"""What comes of acting only on the rows that score highest: the likeliest of a class, or the surest answers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from evenhand.scoring.predictions import Predictions
from evenhand.scoring.proportions import Proportion

EDGE = 0.25  # the rows within this part of a budget, to either side, show how often a marginal row is a hit


@dataclass(frozen=True)
class Budget:
    share: float  # of all rows
    bar: float  # the lowest score that is acted on
    precision: Proportion
    recall: Proportion
    lift: Proportion  # how many times the hits of acting on rows at random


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


def class_in_queue(predictions: Predictions, label: int, alone: np.ndarray) -> ClassInQueue:
    own, right = predictions.truth == label, predictions.predicted == predictions.truth
    share = predictions.proportion
    return ClassInQueue(share(alone, own), share(right, own & alone), share(alone & ~right, own))


def _at_the_top(
    predictions: Predictions, scores: np.ndarray, hits: np.ndarray, shares: Sequence[float]
) -> list[Budget]:
    """A share that is too small for a single row is left out."""
    weights = np.ones(len(scores)) if predictions.weights is None else predictions.weights
    # Ties are broken at random, since the rows may come sorted by class.
    order = np.lexsort((np.random.default_rng(0).random(len(scores)), -scores))
    spent, found = (np.append(0, np.cumsum(part[order])) / weights.sum() for part in (weights, weights * hits))
    place = np.argsort(order)

    def budget(share: float, rows: int) -> Budget:
        taken, used = place < rows, spent[rows]
        # New rows move the bar too: the budget is fixed, so each row that rises above it pushes a marginal row out.
        edges = [used * (1 - EDGE), min(used * (1 + EDGE), 1)]
        marginal, excess = np.diff(np.interp(edges, spent, found)) / np.diff(edges), taken - used
        precision = predictions.proportion(hits, taken, (found[rows] / used - marginal) * excess)
        recall = predictions.proportion(taken, hits, -marginal * excess)
        lift = replace(recall, value=recall.value / used, low=recall.low / used, high=recall.high / used)
        return Budget(share, float(scores[order[rows - 1]]), precision, recall, lift)

    counts = np.searchsorted(spent, np.add(shares, 1e-9)) - 1
    return [budget(share, rows) for share, rows in zip(shares, counts, strict=True) if rows]
