"""How good the champion will really be."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from evenhand.champion.importance import Influence
from evenhand.champion.promises import Outcome, Price, Review
from evenhand.comparing.grid import Cell
from evenhand.scoring.chance import against_chance
from evenhand.scoring.metrics import by_class, confusion
from evenhand.scoring.objective import Objective
from evenhand.scoring.predictions import Predictions
from evenhand.scoring.ranking import calibration_error, influence, score_quality
from evenhand.scoring.uncertainty import LEVEL, Bootstrap, Spread, interval_ends
from evenhand.table.shares import Shares

MEASURABLE_ROWS = 10  # with fewer, one row moves a class's recall by more than a tenth
FEW_GROUPS = 30


@dataclass(frozen=True)
class Estimate:
    """The champion's results on rows that took no part in choosing it."""

    predictions: Predictions
    scores: dict[str, float]
    confusion: np.ndarray  # weighted as the predictions are
    classes: list[dict[str, Any]]  # each one's label and scores

    @classmethod
    def of(cls, rows: Predictions, scores: dict[str, float], objective: Objective, labels: list[str]) -> "Estimate":
        matrix = confusion(rows.truth, rows.predicted, len(labels), rows.weights)
        own = by_class(matrix, objective.beta)
        own["support"] = np.bincount(rows.truth, minlength=len(labels)) // rows.repeats
        own["measurable"] = own["support"] >= MEASURABLE_ROWS
        classes = [{"label": label} | {name: own[name][at].item() for name in own} for at, label in enumerate(labels)]
        return cls(rows, scores, matrix, classes)


@dataclass(frozen=True)
class Verdict:
    name: str
    members: list[tuple[Cell, float]]  # with their weights in the blend
    metric: str
    cv: dict[str, float]  # on the rows that chose it
    expected: Estimate
    test: Estimate | None  # None with no test rows
    requirements: list[Outcome]
    importance: list[Influence]
    rows: int  # that the saved champion learned from
    price: Price | None = None
    review: Review | None = None
    shares: Shares | None = None  # where scores are for other class shares than the training rows'
    allowance: dict[str, float] = field(default_factory=dict)  # by metric: the part of `expected` that was not counted
    notes: tuple[str, ...] = ()

    @property
    def scores(self) -> dict[str, dict[str, float]]:
        return {"cv": self.cv, "expected": self.expected.scores} | ({"test": self.test.scores} if self.test else {})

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
    rows: Predictions, objective: Objective, seed: int | None = None, like: Predictions | None = None
) -> dict[str, float]:
    """Every score; given a seed, with intervals and the comparison with chance.

    A few groups show little of how groups differ. Then the groups of `like`, from the same source, are heard too.
    """
    scores = objective.summarise(rows.truth, rows.predicted, rows.weights)
    scores |= score_quality(rows.probabilities, "probability", rows.truth, rows.weights)
    scores["calibration_error"] = calibration_error(rows.probabilities, rows.truth, rows.weights)
    if objective.metric not in scores:  # rows of a single class have no order
        scores[objective.metric] = objective.merit_of(rows.truth, rows.probabilities, rows.predicted)
    if seed is not None:
        bootstrap, spread = _resampled(rows, objective, seed)
        is_thin = bootstrap.groups < min(FEW_GROUPS, len(rows.truth) / 2)
        margins = spread.margins(_resampled(like, objective, seed)[1] if like and is_thin else None)
        scores |= interval_ends(scores, {name: rows.widening * margin for name, margin in margins.items()})
        scores["chance"], scores["chance_p_value"] = against_chance(rows, bootstrap)
    return {name: round(value, 8) for name, value in scores.items()}


def _resampled(rows: Predictions, objective: Objective, seed: int) -> tuple[Bootstrap, Spread]:
    bootstrap = Bootstrap(rows.truth, rows.groups, objective, seed, rows.repeats, rows.weights)
    facts = rows.probabilities, rows.truth, rows.weights
    pulls = influence(objective.metric, *facts) if objective.judges_scores else None
    return bootstrap, bootstrap.spread(bootstrap.resample(rows.predicted), pulls)
