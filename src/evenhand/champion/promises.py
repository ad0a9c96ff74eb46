"""What the user asked of the champion's decisions, and what the evidence says of it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from evenhand.scoring.objective import Measure, Objective, acceptable
from evenhand.scoring.predictions import Predictions
from evenhand.scoring.proportions import Proportion

REVIEW_ALL = 2.0  # a bar that no confidence reaches
BARS_TRIED = 100


@dataclass(frozen=True)
class Outcome:
    """Of one required figure."""

    label: str
    measure: Measure
    wanted: float
    expected: Proportion
    test: Proportion | None  # None if no test row bears on it

    @property
    def status(self) -> Literal["met", "not met", "too close to tell"]:
        """The held-out rows or the test rows must settle it, and to be met it must hold on both."""
        least, most = acceptable(self.measure, self.wanted)
        evidence = [side for side in (self.expected, self.test) if side and side.rows]
        if any(side.high < least or side.low > most for side in evidence):
            return "not met"
        shown = any(least <= side.low and side.high <= most for side in evidence)
        return "met" if shown and all(least <= side.value <= most for side in evidence) else "too close to tell"


@dataclass(frozen=True)
class Price:
    """How much worse the requirements make the champion, on held-out rows."""

    metric: str
    amount: float


@dataclass(frozen=True)
class Review:
    accuracy: float  # as asked
    bar: float  # a row whose confidence is below it is marked
    handled: Proportion  # the held-out rows that are not marked
    right: Proportion  # among those
    test: Proportion | None  # the same among the test rows


def outcomes(objective: Objective, labels: list[str], expected: Predictions, test: Predictions | None) -> list[Outcome]:
    def found(rows: Predictions, label: int, measure: Measure) -> Proportion:
        is_it, is_named = rows.truth == label, rows.predicted == label
        masks = {"recall": (is_named, is_it), "precision": (is_it, is_named), "rate": (is_named, None)}
        return rows.proportion(*masks[measure])

    results = []
    for label, measure, wanted in objective.wishes:
        tested = _if_any(found(test, label, measure)) if test else None
        results.append(Outcome(labels[label], measure, wanted, found(expected, label, measure), tested))
    return results


def price(objective: Objective, bound: Predictions, free: Predictions) -> Price:
    merits = [objective.merit(objective.tally(rows.truth, rows.predicted, rows.weights)) for rows in (free, bound)]
    return Price(objective.decision_metric, round(float(merits[0] - merits[1]), 8))


def review(accuracy: float, expected: Predictions, test: Predictions | None) -> Review:
    """The lowest bar above which the held-out rows' accuracy has its whole interval at or over what is asked."""

    def right(rows: Predictions, bar: float) -> Proportion:
        return rows.proportion(rows.predicted == rows.truth, among=rows.confidence >= bar)

    quantiles = np.arange(BARS_TRIED) / BARS_TRIED
    bars = np.unique(np.quantile(expected.confidence, quantiles, method="inverted_cdf", weights=expected.weights))
    # The saved model's confidence is a hair off these rows', which must not put a whole step of rows under the bar.
    bar = next((float(bar) for bar in (0.0, *bars - 1e-9) if right(expected, bar).low >= accuracy), REVIEW_ALL)
    handled = expected.proportion(expected.confidence >= bar)
    return Review(accuracy, bar, handled, right(expected, bar), _if_any(right(test, bar)) if test else None)


def _if_any(found: Proportion) -> Proportion | None:
    return found if found.rows else None
