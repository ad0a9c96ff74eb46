"""The user's goal, matched to the table's classes."""

from dataclasses import dataclass

import numpy as np

from evenhand.scoring.costs import class_index, cost_matrix
from evenhand.scoring.metrics import METRICS, Tally, confusion, direction, summarise
from evenhand.settings import Goal, Requirement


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

    def merit(self, tally: Tally) -> np.ndarray:
        """The metric, turned so that higher is better."""
        return self.sign * METRICS[self.metric](tally, self.beta)

    def tally(self, truth: np.ndarray, predicted: np.ndarray, weights: np.ndarray | None = None) -> Tally:
        return Tally.of(confusion(truth, predicted, self.classes, weights), self.costs)

    def summarise(self, truth: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
        return summarise(confusion(truth, predicted, self.classes), self.beta, self.costs)
