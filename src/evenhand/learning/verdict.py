"""How good the champion will really be."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from evenhand.errors import UserError, suggest
from evenhand.learning.choice import Candidate, Recipe, choose
from evenhand.learning.heldout import HeldOut, Tuning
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
class Contest:
    candidates: list[Candidate]
    held_out: HeldOut
    objective: Objective
    blending: bool

    @classmethod
    def of(cls, candidates: list[Candidate], held_out: HeldOut, objective: Objective, champion: str) -> "Contest":
        if champion not in ("auto", "single"):
            names = [candidate.cell.name for candidate in candidates]
            if champion not in names:
                advice = suggest(champion, ["auto", "single", *names])
                raise UserError(f"champion={champion} was not scored on every fold; see the leaderboard. {advice}")
            candidates = [candidates[names.index(champion)]]
        return cls(candidates, held_out, objective, blending=champion == "auto")

    def choose(self, tuning: Tuning) -> Recipe:
        return choose(self.candidates, tuning, self.objective, self.blending)

    def turns(self) -> list[tuple[np.ndarray, Tuning]]:
        """The whole choice is made again without each fold, to be scored on that fold."""
        return [(rows, tuning) for rows, tuning in self.held_out.turns() if len(tuning.rows)]

    def apply(self, turns: list[tuple[np.ndarray, Recipe]]) -> Predictions:
        """Each recipe's predictions for its own held-out rows, end to end."""
        parts = [recipe.probabilities(self.candidates, rows) for rows, recipe in turns]
        predicted = np.concatenate([recipe.rule.decide(part) for part, (_, recipe) in zip(parts, turns, strict=True)])
        rows, held_out = np.concatenate([rows for rows, _ in turns]), self.held_out
        facts = held_out.positions[rows], held_out.truth[rows], held_out.groups[rows]
        return Predictions(*facts, np.hstack(parts).T, predicted, held_out.repeats, held_out.widening)

    def side_by_side(self, recipes: list[Recipe]) -> Tally:
        """Each recipe's results on the same rows: how much rides on which of them was chosen."""
        rows, classes = self.held_out.everything(), self.objective.classes
        decisions = [recipe.rule.decide(recipe.probabilities(self.candidates, rows.rows)) for recipe in recipes]
        matrices = [confusion(rows.truth, predicted, classes, rows.weights) for predicted in decisions]
        return Tally.of(np.array(matrices), self.objective.costs)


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


def beats_chance(expected: dict[str, float]) -> bool:
    return expected["chance_p_value"] <= LEVEL


def class_results(predictions: Predictions, objective: Objective, classes: list[str]) -> dict[str, Any]:
    matrix = confusion(predictions.truth, predictions.predicted, len(classes))
    scores = by_class(matrix, objective.beta)
    scores["support"] = scores["support"] // predictions.repeats
    scores["measurable"] = scores["support"] >= MEASURABLE_ROWS
    rows = [{"label": label} | {name: scores[name][at].item() for name in scores} for at, label in enumerate(classes)]
    return {"confusion": matrix, "classes": rows}


def weakest_class(results: dict[str, Any]) -> dict[str, Any]:
    return min((row for row in results["classes"] if row["support"]), key=lambda row: row["f1"])


def requirements_met(objective: Objective, expected: dict[str, Any], test: dict[str, Any]) -> list[dict[str, Any]]:
    """`test` and `met` are None for a class with no test rows."""
    outcomes = []
    for label, wish in objective.requirements:
        tested = test["classes"][label]
        for name, minimum in (("recall", wish.recall), ("precision", wish.precision)):
            if minimum:
                found = tested[name] if tested["support"] else None
                wanted = {"label": tested["label"], "measure": name, "minimum": minimum}
                met = None if found is None else found >= minimum
                outcomes.append(wanted | {"expected": expected["classes"][label][name], "test": found, "met": met})
    return outcomes
