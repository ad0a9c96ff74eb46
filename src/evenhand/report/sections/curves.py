"""One class close up: what its threshold trades, and whether its probabilities come true."""

from dataclasses import dataclass
from typing import TypedDict

import numpy as np

from evenhand.report.charts.grammar import Spec, columns
from evenhand.report.results import MOST_CLASSES, Results, Row
from evenhand.report.sections.promises import wish
from evenhand.scoring.metrics import Tally
from evenhand.scoring.ranking import ladders, reliability

CURVE_POINTS = 50
FEATURED = 6  # as many lines as colours can tell apart


class View(TypedDict):
    name: str
    thresholds: Spec
    reliability: Spec
    precision_recall: Spec


@dataclass(frozen=True)
class Curves:
    views: list[View]  # classes with a requirement first, then the weakest
    featured: list[Spec]  # the precision and recall of the first few
    all_featured: bool


class OneClass:
    """Each row's probability of one class, and whether it is of that class."""

    def __init__(self, probability: np.ndarray, positive: np.ndarray, weights: np.ndarray | None) -> None:
        self.probability, self.positive, self.weights = probability, positive, weights
        self.own, self.others = ladders(probability, positive, weights)

    def at(self, thresholds: np.ndarray) -> Tally:
        """The outcome of naming the class at or above each threshold."""
        hits, alarms = (side.at_least(thresholds.astype(self.probability.dtype)) for side in (self.own, self.others))
        return Tally(hits, hits + alarms, np.full(len(hits), self.own.total), np.zeros(len(hits)))

    def naming(self, share: float) -> float:
        """The threshold that names this share of the rows."""
        return -float(np.quantile(-self.probability, max(share - 1e-9, 0), method="inverted_cdf", weights=self.weights))


def summarise(results: Results) -> Curves:
    own, required = results.predictions, {outcome.label for outcome in results.verdict.requirements}
    views: list[View] = []
    featured = []
    for row in sorted(results.classes, key=lambda row: (row["label"] not in required, row["f1"]))[:MOST_CLASSES]:
        one = OneClass(own.probabilities[:, row["number"]].copy(), own.truth == row["number"], own.weights)
        curve = _precision_recall(one, row)
        featured += curve if len(views) < FEATURED else []
        views.append(
            View(
                name=row["label"],
                thresholds={"rows": _trade_off(one), "marks": columns(_marks(one, row, results))},
                reliability={"rows": _reliability(one), "marks": {}},
                precision_recall={"rows": columns(curve), "marks": {}},
            )
        )
    return Curves(views, featured, len(views) <= FEATURED)


def _precision_recall(one: OneClass, row: Row) -> list[Spec]:
    positives = one.own.steps
    # Even steps in recall, and finer ones near full recall, where precision falls away.
    places = np.concatenate([np.linspace(0, 1, CURVE_POINTS), np.geomspace(0.001, 0.02, 5)])
    curve = one.at(np.unique(positives[(places * (len(positives) - 1)).astype(int)])[::-1])
    line = zip([0, *curve.recall], [curve.precision[0], *curve.precision], strict=True)
    points = [*((*point, "curve") for point in line), (row["recall"], row["precision"], "champion")]
    return [{"class": row["label"], "recall": x, "precision": y, "kind": kind} for x, y, kind in points]


def _trade_off(one: OneClass) -> Spec:
    thresholds = np.linspace(0, 1, CURVE_POINTS + 1)
    tally = one.at(thresholds)
    measures = {"threshold": thresholds, "precision": tally.precision, "recall": tally.recall, "F1": tally.fbeta()}
    measures["named"] = tally.predicted / (one.own.total + one.others.total)
    return {name: values[tally.predicted > 0].round(4).tolist() for name, values in measures.items()}


def _marks(one: OneClass, row: Row, results: Results) -> list[Spec]:
    named = results.confusion[:, row["number"]].sum() / results.confusion.sum()
    marks = [{"x": one.naming(named), "text": "as often as the champion"}] if named else []
    for own in results.verdict.requirements:
        if own.label == row["label"]:
            place = {"x": one.naming(own.wanted), "raised": True} if own.measure == "rate" else {"y": own.wanted}
            marks.append(place | {"text": wish(own)})
    return marks


def _reliability(one: OneClass) -> Spec:
    promised, observed, _ = reliability(one.probability, one.positive, one.weights)
    counts = reliability(one.probability, one.positive)[2]
    parts = {"promised": promised, "observed": observed, "rows": counts}
    return {name: values[counts > 0].round(4).tolist() for name, values in parts.items()}
