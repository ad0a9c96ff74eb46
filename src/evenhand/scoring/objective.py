"""The user's goal, matched to the table's classes."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from evenhand.scoring.costs import class_index, cost_matrix
from evenhand.scoring.metrics import METRICS, Tally, confusion, direction, summarise
from evenhand.scoring.ranking import LOSSES, SCORE_METRICS, score_by
from evenhand.settings import Goal, Requirement

Measure = Literal["recall", "precision", "rate"]
MEASURES: tuple[Measure, ...] = ("recall", "precision", "rate")
RATE_LEEWAY = 0.2  # a budget is kept if it is within this share of what was asked


def acceptable(measure: Measure, wanted: float) -> tuple[float, float]:
    """The least and the most that meet a requirement."""
    return (wanted * (1 - RATE_LEEWAY), wanted * (1 + RATE_LEEWAY)) if measure == "rate" else (wanted, 1.0)


@dataclass(frozen=True)
class Objective:
    metric: str
    beta: float
    classes: int
    costs: np.ndarray | None
    requirements: list[tuple[int, Requirement]]

    @classmethod
    def of(cls, goal: Goal, classes: list[str]) -> "Objective":
        costs = cost_matrix(goal.costs, classes) if goal.costs else None
        requirements = [(class_index(wish.label, classes, "require"), wish) for wish in goal.require]
        return cls(goal.metric, goal.beta, len(classes), costs, requirements)

    @property
    def sign(self) -> int:
        return direction(self.metric)

    @property
    def judges_scores(self) -> bool:
        return self.metric in SCORE_METRICS

    def lacks_probabilities(self, kind: str) -> bool:
        """Whether the metric needs them, and this kind of score is something else."""
        return self.metric in LOSSES and kind != "probability"

    @property
    def decision_metric(self) -> str:
        """What a rule aims at. A metric of scores is the same under any rule, so macro F1 stands in."""
        return "f1_macro" if self.judges_scores else self.metric

    @property
    def headline(self) -> list[str]:
        """The metrics that get an interval."""
        return list(dict.fromkeys(("f1_macro", "f1_weighted", self.metric)))

    @property
    def wishes(self) -> list[tuple[int, Measure, float]]:
        """The requirements, a figure at a time."""
        figures = [(label, name, getattr(wish, name)) for label, wish in self.requirements for name in MEASURES]
        return [figure for figure in figures if figure[-1]]

    def merit(self, tally: Tally) -> np.ndarray:
        """The decision metric, turned so that higher is better."""
        return direction(self.decision_metric) * METRICS[self.decision_metric](tally, self.beta)

    def merit_of(
        self, truth: np.ndarray, scores: np.ndarray, predicted: np.ndarray, weights: np.ndarray | None = None
    ) -> float:
        """The metric, whichever kind it is, turned so that higher is better. `scores` has a column for each class."""
        if self.judges_scores:
            return self.sign * score_by(self.metric, scores, truth, weights)
        return float(self.merit(self.tally(truth, predicted, weights)))

    def is_met_by(self, tally: Tally) -> bool:
        found = [(getattr(tally, name)[label], *acceptable(name, wanted)) for label, name, wanted in self.wishes]
        return all(least <= value <= most for value, least, most in found)

    def tally(
        self,
        truth: np.ndarray,
        predicted: np.ndarray,
        weights: np.ndarray | None = None,
        parts: np.ndarray | None = None,
    ) -> Tally:
        """With `parts`, which numbers each row's part from 0, a tally for each part."""
        shape = (self.classes,) if parts is None else (int(parts.max()) + 1, self.classes)
        start = 0 if parts is None else parts * self.classes

        def total(labels: np.ndarray, amounts: np.ndarray | None = None) -> np.ndarray:
            if weights is not None:
                amounts = weights if amounts is None else amounts * weights
            return np.bincount(start + labels, amounts, np.prod(shape)).reshape(shape)

        hits, actual = total(truth, predicted == truth), total(truth)
        cost = actual - hits if self.costs is None else total(truth, self.costs[truth, predicted])
        return Tally(hits, total(predicted), actual, cost)

    def summarise(
        self, truth: np.ndarray, predicted: np.ndarray, weights: np.ndarray | None = None
    ) -> dict[str, float]:
        return summarise(confusion(truth, predicted, self.classes, weights), self.beta, self.costs)
