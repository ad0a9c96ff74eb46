"""One class close up: what its threshold trades, and whether its probabilities come true."""

from dataclasses import dataclass
from typing import TypedDict

import numpy as np

from evenhand.report.charts.grammar import Spec, columns
from evenhand.report.results import MOST_CLASSES, Results, Row
from evenhand.report.sections.promises import wish
from evenhand.scoring.metrics import Tally
from evenhand.scoring.ranking import reliability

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


@dataclass(frozen=True)
class Ranking:
    """The rows in falling order of one class's probability."""

    probability: np.ndarray
    positive: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, probability: np.ndarray, positive: np.ndarray, weights: np.ndarray) -> "Ranking":
        order = np.argsort(-probability)
        return cls(probability[order], positive[order], weights[order])

    def at(self, thresholds: np.ndarray) -> Tally:
        """The outcome of naming the class at or above each threshold."""
        rows = np.searchsorted(-self.probability, -thresholds.astype(self.probability.dtype), "right")
        hits, named = (np.append(0, part.cumsum()) for part in (self.weights * self.positive, self.weights))
        return Tally(hits[rows], named[rows], np.full(len(rows), hits[-1]), np.zeros(len(rows)))

    def naming(self, share: float) -> float:
        """The threshold that names this share of the rows."""
        named = self.weights.cumsum() / self.weights.sum()
        return float(self.probability[np.searchsorted(named[:-1], share - 1e-9)])


def summarise(results: Results) -> Curves:
    own, required = results.predictions, {outcome.label for outcome in results.verdict.requirements}
    views: list[View] = []
    featured = []
    for row in sorted(results.classes, key=lambda row: (row["label"] not in required, row["f1"]))[:MOST_CLASSES]:
        ranking = Ranking.of(own.probabilities[:, row["number"]], own.truth == row["number"], own.row_weights)
        curve = _precision_recall(ranking, row)
        featured += curve if len(views) < FEATURED else []
        views.append(
            View(
                name=row["label"],
                thresholds={"rows": _trade_off(ranking), "marks": columns(_marks(ranking, row, results))},
                reliability={"rows": _reliability(ranking), "marks": {}},
                precision_recall={"rows": columns(curve), "marks": {}},
            )
        )
    return Curves(views, featured, len(views) <= FEATURED)


def _precision_recall(ranking: Ranking, row: Row) -> list[Spec]:
    positives = ranking.probability[ranking.positive][::-1]
    # Even steps in recall, and finer ones near full recall, where precision falls away.
    places = np.concatenate([np.linspace(0, 1, CURVE_POINTS), np.geomspace(0.001, 0.02, 5)])
    curve = ranking.at(np.unique(positives[(places * (len(positives) - 1)).astype(int)])[::-1])
    line = zip([0, *curve.recall], [curve.precision[0], *curve.precision], strict=True)
    points = [*((*point, "curve") for point in line), (row["recall"], row["precision"], "champion")]
    return [{"class": row["label"], "recall": x, "precision": y, "kind": kind} for x, y, kind in points]


def _trade_off(ranking: Ranking) -> Spec:
    thresholds = np.linspace(0, 1, CURVE_POINTS + 1)
    tally = ranking.at(thresholds)
    measures = {"threshold": thresholds, "precision": tally.precision, "recall": tally.recall, "F1": tally.fbeta()}
    measures["named"] = tally.predicted / ranking.weights.sum()
    return {name: values[tally.predicted > 0].round(4).tolist() for name, values in measures.items()}


def _marks(ranking: Ranking, row: Row, results: Results) -> list[Spec]:
    named = results.confusion[:, row["number"]].sum() / results.confusion.sum()
    marks = [{"x": ranking.naming(named), "text": "as often as the champion"}] if named else []
    for own in results.verdict.requirements:
        if own.label == row["label"]:
            place = {"x": ranking.naming(own.wanted), "raised": True} if own.measure == "rate" else {"y": own.wanted}
            marks.append(place | {"text": wish(own)})
    return marks


def _reliability(ranking: Ranking) -> Spec:
    promised, observed, _ = reliability(ranking.probability, ranking.positive, ranking.weights)
    rows = reliability(ranking.probability, ranking.positive)[2]
    parts = {"promised": promised, "observed": observed, "rows": rows}
    return {name: values[rows > 0].round(4).tolist() for name, values in parts.items()}
