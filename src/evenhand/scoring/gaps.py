"""Which segments the champion treats unlike the others, by more than chance explains."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from scipy.sparse import csc_array
from scipy.special import betainc, logit

from evenhand.scoring.metrics import ratio
from evenhand.scoring.predictions import Predictions
from evenhand.scoring.uncertainty import LEVEL

LEAST_ROWS = 5  # a value with fewer is not tested, which leaves more of the 5% for the others
ROUNDS = 5
NARROWEST = 0.1  # log-odds; rows with tied probabilities are taken to be spread this far

Compared = Literal["accuracy", "recall", "flag_rate", "calibration"]


@dataclass(frozen=True)
class Gap:
    value: int
    measure: Compared
    label: int | None
    found: float  # for calibration, the class's real share of the value's rows
    usual: float  # what the value would show if it were like the others
    p_value: float


@dataclass(frozen=True)
class _Question:
    """Does something happen in a value's rows as often as in the others?"""

    measure: Compared
    label: int | None
    rows: np.ndarray
    happened: np.ndarray
    chance: np.ndarray | None = None  # each row's own, which may be off by one amount throughout
    strata: np.ndarray | None = None  # a row is compared only with those of its stratum


class _Rates(NamedTuple):
    """By value."""

    found: np.ndarray
    pooled: np.ndarray  # what all the values together lead one to expect
    size: np.ndarray
    variance: np.ndarray  # of the difference between those, times the size


def find_gaps(
    predictions: Predictions, columns: Sequence[np.ndarray], labels: Sequence[int], learned: Collection[int] = ()
) -> list[list[Gap]]:
    """The gaps among each column's values, which are numbered from 0. The columns at `learned` are features.

    All the tests of all the columns share one 5% chance of a false alarm (Bonferroni).
    """
    questions = list(_questions(predictions, labels))
    tests = sum(_tested(values[question.rows]).sum() for values in columns for question in questions)
    level, gaps = LEVEL / max(tests, 1), []
    for at, values in enumerate(columns):
        lucks = _training_luck(questions, values, predictions) if at in learned else np.zeros((len(questions), 1))
        asked = zip(questions, lucks, strict=True)
        gaps.append([gap for own, luck in asked for gap in _gaps(own, values, predictions, level, luck)])
    return gaps


def _training_luck(questions: list[_Question], values: np.ndarray, predictions: Predictions) -> np.ndarray:
    """The variance, by question and value, that comes from a model learning each value's chance excess of a class.

    That shifts the class's log-odds for the whole value, and so turns the answer for the rows near its threshold.
    """
    luck = np.zeros((len(questions), values.max() + 1))
    for own in questions:
        if own.chance is None:
            continue
        chance, flagged = np.clip(own.chance, 1e-6, 1 - 1e-6), predictions.predicted == own.label
        rate, odds = flagged.mean(), logit(chance)
        low, high = np.quantile(odds, 1 - rate + np.array([-1, 1]) * min(rate, 1 - rate) / 2)
        turned = predictions.row_weights * ((low <= odds) & (odds <= high)) / max(high - low, NARROWEST)
        turned /= (predictions.row_weights * chance * (1 - chance))[own.rows].sum()
        excess = _rates(own, own.rows, values[own.rows], predictions).variance
        for at, question in enumerate(questions):
            effect = {"accuracy": np.where(own.happened, 1, -1), "calibration": 0}.get(question.measure, 1)
            if question.label in (own.label, None) or predictions.probabilities.shape[1] == 2:
                luck[at] += (turned * effect)[question.rows].sum() ** 2 * excess
    return luck


def _questions(predictions: Predictions, labels: Sequence[int]) -> Iterator[_Question]:
    """Accuracy and recall hold the true class fixed, so that another mix of classes is no gap in either."""
    rows = predictions.once
    truth, predicted, classes = predictions.truth, predictions.predicted, predictions.probabilities.shape[1]
    yield _Question("accuracy", None, rows, predicted == truth, strata=truth)
    for label in (0, 1) if classes == 2 else labels:  # one class's misses are the other's false alarms
        yield _Question("recall", label, rows[truth[rows] == label], predicted == truth)
    for label in labels:
        yield _Question("flag_rate", label, rows, predicted == label)
        yield _Question("calibration", label, rows, truth == label, predictions.probabilities[:, label])


def _tested(values: np.ndarray) -> np.ndarray:
    """A value that holds most of the rows is the yardstick for the others."""
    sizes = np.bincount(values)
    return (sizes >= LEAST_ROWS) & (sizes <= len(values) / 2)


def _gaps(
    question: _Question, values: np.ndarray, predictions: Predictions, level: float, luck: np.ndarray
) -> Iterator[Gap]:
    """The widest gap is set aside before the next is sought, or one odd value would make all the rest look odd."""
    rows = question.rows
    for rounds_left in reversed(range(ROUNDS)):
        tested = np.flatnonzero(_tested(values[rows]))
        if not len(tested):
            return
        found, pooled, size, variance = _rates(question, rows, values[rows], predictions)
        p_values = _p_values(found, pooled, ratio(variance + luck[: len(size)], size**2))
        usual = np.clip(found - ratio(found - pooled, 1 - size / size.sum()), 0, 1)
        named = sorted(tested[p_values[tested] <= level], key=lambda value: -abs(found[value] - usual[value]))
        for value in named[:1] if rounds_left else named:
            figures = (float(own[value]) for own in (found, usual, p_values))
            yield Gap(int(value), question.measure, question.label, *figures)
        if not named:
            return
        rows = rows[values[rows] != named[0]]


def _rates(question: _Question, rows: np.ndarray, values: np.ndarray, predictions: Predictions) -> _Rates:
    happened, weights = question.happened[rows], predictions.row_weights[rows]
    expected = np.zeros(len(rows)) if question.chance is None else question.chance[rows].astype(float)
    strata = np.zeros(len(rows), int) if question.strata is None else question.strata[rows]
    expected += _means(happened - expected, strata, weights)[strata]
    found, pooled = (_means(own, values, weights) for own in (happened, expected))
    size, chance = np.bincount(values, weights), np.clip(expected, 1e-4, 1 - 1e-4)
    errors = weights * (happened - expected)
    about_own_mean = errors - weights * (found - pooled)[values]
    scale = weights * np.sqrt(chance * (1 - chance))
    variance = _variance(errors, about_own_mean, scale, values, size / size.sum(), predictions.groups[rows])
    return _Rates(found, pooled, size, variance)


def _p_values(found: np.ndarray, pooled: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """Binomial, as rare events are far from normal, on as many rows as would vary so much (Rao and Scott 1992)."""
    rate = np.clip(pooled, 1e-4, 1 - 1e-4)
    trials = ratio(rate * (1 - rate), variance)
    hits, misses = found * trials, (1 - found) * trials
    return 2 * np.minimum(betainc(hits + 1e-12, misses + 1, rate), betainc(misses + 1e-12, hits + 1, 1 - rate))


def _means(amounts: np.ndarray, bins: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return ratio(np.bincount(bins, weights * amounts), np.bincount(bins, weights))


def _variance(
    errors: np.ndarray,
    centred: np.ndarray,
    scale: np.ndarray,
    values: np.ndarray,
    shares: np.ndarray,
    groups: np.ndarray,
) -> np.ndarray:
    """Of each value's total error. A value's own groups may be too few to show it, so all groups give a floor."""

    def of_groups(amounts: np.ndarray, within: np.ndarray) -> np.ndarray:
        """The sum over the groups of: (a group's amount in the value, less the value's share of all its amount)²."""
        parts, wholes = csc_array((amounts, (within, values))), np.bincount(within, amounts)
        return (parts * parts).sum(axis=0) - 2 * shares * (parts.T @ wholes) + shares**2 * (wholes @ wholes)

    def within_groups(amounts: np.ndarray) -> float:
        """The sum of the products of any two rows of one group."""
        return float((np.bincount(groups, amounts) ** 2).sum() - amounts @ amounts)

    dispersion, pairs = (errors @ errors) / (scale @ scale), within_groups(scale)
    shared = np.clip(within_groups(errors) / pairs, 0, dispersion) if pairs > 1e-9 * (scale @ scale) else 0
    pooled = shared * of_groups(scale, groups) + (dispersion - shared) * of_groups(scale, np.arange(len(scale)))
    return np.maximum(pooled, of_groups(centred, groups))
