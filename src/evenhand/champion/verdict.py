"""How good the champion will really be."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from evenhand.comparing.grid import Cell
from evenhand.scoring.metrics import Tally, by_class, confusion
from evenhand.scoring.objective import Objective
from evenhand.scoring.ranking import calibration_error, score_quality
from evenhand.scoring.uncertainty import LEVEL, Bootstrap

MEASURABLE_ROWS = 10  # with fewer, one row moves a class's recall by more than a tenth


@dataclass(frozen=True)
class Predictions:
    positions: np.ndarray
    truth: np.ndarray
    groups: np.ndarray
    probabilities: np.ndarray  # a column for each class
    predicted: np.ndarray
    repeats: int = 1
    widening: float = 1.0


@dataclass(frozen=True)
class Estimate:
    """The champion's results on rows that took no part in choosing it."""

    predictions: Predictions
    scores: dict[str, float]
    confusion: np.ndarray
    classes: list[dict[str, Any]]  # each one's label and scores

    @classmethod
    def of(
        cls, predictions: Predictions, objective: Objective, labels: list[str], seed: int, choices: Tally | None = None
    ) -> "Estimate":
        matrix = confusion(predictions.truth, predictions.predicted, len(labels))
        own = by_class(matrix, objective.beta)
        own["support"] = own["support"] // predictions.repeats
        own["measurable"] = own["support"] >= MEASURABLE_ROWS
        classes = [{"label": label} | {name: own[name][at].item() for name in own} for at, label in enumerate(labels)]
        return cls(predictions, measure(predictions, objective, seed, choices), matrix, classes)


@dataclass(frozen=True)
class Verdict:
    name: str
    members: list[tuple[Cell, float]]  # with their weights in the blend
    metric: str
    cv: dict[str, float]  # on the rows that chose it
    expected: Estimate
    test: Estimate
    requirements: list[dict[str, Any]]
    importance: list[dict[str, Any]]
    rows: int  # that the saved champion learned from

    @property
    def scores(self) -> dict[str, dict[str, float]]:
        return {"cv": self.cv, "expected": self.expected.scores, "test": self.test.scores}

    @property
    def metrics(self) -> dict[str, Any]:
        """The content of `metrics.json`. DVC prints a column for each figure, so it gets only the main ones."""
        names = [name + end for name in ("f1_macro", "f1_weighted") for end in ("", "_low", "_high")]
        names += ["cost", *(self.metric + end for end in ("", "_low", "_high"))]
        more = {"cv": [], "expected": ["chance", "chance_p_value"], "test": ["brier", "calibration_error"]}
        parts = {
            part: {name: scores[name] for name in names + more[part] if name in scores}
            for part, scores in self.scores.items()
        }
        return {"champion": {"name": self.name, **parts}}

    @property
    def beats_chance(self) -> bool:
        return self.expected.scores["chance_p_value"] <= LEVEL

    @property
    def weakest_class(self) -> dict[str, Any]:
        return min((row for row in self.expected.classes if row["support"]), key=lambda row: row["f1"])


def measure(
    predictions: Predictions, objective: Objective, seed: int | None = None, choices: Tally | None = None
) -> dict[str, float]:
    """Every score; given a seed, with intervals and the comparison with chance."""
    truth, probabilities = predictions.truth, predictions.probabilities
    scores = objective.summarise(truth, predictions.predicted) | score_quality(probabilities, "probability", truth)
    scores["calibration_error"] = calibration_error(probabilities, truth)
    if seed is not None:
        bootstrap = Bootstrap(truth, predictions.groups, objective, seed, predictions.repeats)
        resampled = bootstrap.resample(predictions.predicted)
        scores |= bootstrap.intervals(resampled, scores, predictions.widening, choices)
        scores["chance"], scores["chance_p_value"] = bootstrap.against_chance(predictions.predicted)
    return {name: round(value, 8) for name, value in scores.items()}


def requirements_met(objective: Objective, expected: Estimate, test: Estimate) -> list[dict[str, Any]]:
    """`test` and `met` are None for a class with no test rows."""
    outcomes = []
    for label, wish in objective.requirements:
        tested = test.classes[label]
        for name, minimum in (("recall", wish.recall), ("precision", wish.precision)):
            if minimum:
                found = tested[name] if tested["support"] else None
                wanted = {"label": tested["label"], "measure": name, "minimum": minimum}
                met = None if found is None else found >= minimum
                outcomes.append(wanted | {"expected": expected.classes[label][name], "test": found, "met": met})
    return outcomes
