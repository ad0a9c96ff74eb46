"""Each cell's decisions and scores, and how the cells compare."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from evenhand.comparing.grid import Cell, Grid
from evenhand.comparing.heldout import Basis, HeldOut
from evenhand.comparing.selection import Candidate, choose
from evenhand.scoring.metrics import METRICS, by_class, confusion, summarise
from evenhand.scoring.objective import Objective
from evenhand.scoring.ranking import score_quality
from evenhand.scoring.uncertainty import Bootstrap, paired_effect, tied_with_best
from evenhand.settings import NO_REMEDY

COMPARED = ("f1_macro", "f1_weighted", "recall_macro", "precision_macro")
LATER_COLUMNS = (
    *(f"{name}_{average}" for name in ("roc_auc", "average_precision") for average in ("macro", "weighted")),
    *("cross_entropy", "brier", "hinge_loss", "tied_with_best", "effect", "effect_low", "effect_high"),
)


@dataclass(frozen=True)
class Scored:
    cell: Cell
    predicted: np.ndarray
    confusion: np.ndarray
    scores: dict[str, float]
    resampled: dict[str, np.ndarray]  # by metric; empty for a cell that lost a race


class Scorer:
    def __init__(self, grid: Grid, held_out: HeldOut, objective: Objective, seed: int) -> None:
        self.truth, self.objective, self.turns = held_out.truth, objective, held_out.turns()
        self.grid, self.widening = grid, held_out.widening
        self.bootstrap = Bootstrap(held_out.truth, held_out.groups, objective, seed, held_out.repeats)

    def score(self, cell: Cell) -> Scored:
        scores = self.grid.scores[cell.pair]
        objective, truth = self.objective, self.truth[: len(scores)]
        predicted = scores.argmax(axis=1).astype(np.int16)
        finished = len(scores) == len(self.truth)
        if cell.tunes_rule and finished:
            predicted = _with_tuned_rule(Candidate(cell, scores, predicted), self.turns, objective)
        matrix = confusion(truth, predicted, objective.classes)
        summary = summarise(matrix, objective.beta, objective.costs) | score_quality(scores, cell.kind, truth)
        if not finished:
            return Scored(cell, predicted, matrix, summary, {})
        tally = self.bootstrap.resample(predicted)
        summary |= self.bootstrap.intervals(tally, summary, self.widening)
        resampled = {name: METRICS[name](tally, objective.beta) for name in (*COMPARED, objective.metric)}
        return Scored(cell, predicted, matrix, summary, resampled)


def _with_tuned_rule(candidate: Candidate, turns: list[tuple[np.ndarray, Basis]], objective: Objective) -> np.ndarray:
    predicted = candidate.predicted.copy()
    for rows, basis in turns:
        if len(basis.rows):
            # Tuned on the other folds: a rule tuned on these rows would flatter its own score.
            recipe = choose([candidate], basis, objective, blending=False)
            predicted[rows] = recipe.rule.decide(recipe.probabilities([candidate], rows))
    return predicted


def leaderboard(cells: list[Cell], scored: list[Scored], objective: Objective) -> pd.DataFrame:
    """Best first; then the cells that lost a race, and last those with no scores."""
    finished = [entry for entry in scored if entry.resampled]
    merits = objective.sign * np.array([entry.scores[objective.metric] for entry in finished])
    ties = tied_with_best(merits, objective.sign * np.array([entry.resampled[objective.metric] for entry in finished]))
    extras: dict[str, dict[str, Any]] = {entry.cell.name: dict(entry.scores) for entry in scored}
    for entry, tied in zip(finished, ties, strict=True):
        extras[entry.cell.name]["tied_with_best"] = bool(tied)
    for entry, plain in _beside_no_remedy(finished):
        extras[entry.cell.name] |= _effect([(entry, plain)], objective.metric)

    def standing(cell: Cell) -> tuple[int, float]:
        return -cell.folds, -objective.sign * extras.get(cell.name, {}).get(objective.metric, 0)

    rows = [
        {"model": cell.model, "remedy": cell.remedy, "status": cell.status, "note": cell.note}
        | extras.get(cell.name, {})
        | {"family": cell.family, "folds": cell.folds, "training_rows": cell.training_rows}
        for cell in sorted(cells, key=standing)
    ]
    board = pd.DataFrame(rows)
    return board.reindex(columns=[*(name for name in board if name not in LATER_COLUMNS), *LATER_COLUMNS]).round(10)


def per_class(scored: list[Scored], classes: list[str], beta: float) -> pd.DataFrame:
    tables = [
        {"model": entry.cell.model, "remedy": entry.cell.remedy, "class": classes} | by_class(entry.confusion, beta)
        for entry in scored
    ]
    return pd.concat(map(pd.DataFrame, tables), ignore_index=True).round(10)


def remedy_effects(scored: list[Scored], objective: Objective) -> list[dict[str, Any]]:
    """Each remedy's change from `none`, for each model, and as a mean over the models (`model` is then None)."""
    pairs = _beside_no_remedy([entry for entry in scored if entry.resampled])
    groups: dict[tuple[str, str | None], list[tuple[Scored, Scored]]] = {}
    for entry, plain in pairs:
        for model in (None, entry.cell.model):
            groups.setdefault((entry.cell.remedy, model), []).append((entry, plain))
    return [
        {"remedy": remedy, "model": model, "metric": metric} | _effect(group, metric)
        for (remedy, model), group in groups.items()
        for metric in dict.fromkeys((objective.metric, *COMPARED))
    ]


def _beside_no_remedy(finished: list[Scored]) -> list[tuple[Scored, Scored]]:
    plain = {entry.cell.model: entry for entry in finished if entry.cell.remedy == NO_REMEDY}
    remedied = [entry for entry in finished if entry.cell.remedy != NO_REMEDY]
    return [(entry, plain[entry.cell.model]) for entry in remedied if entry.cell.model in plain]


def _effect(pairs: list[tuple[Scored, Scored]], metric: str) -> dict[str, float]:
    change = np.mean([entry.scores[metric] - plain.scores[metric] for entry, plain in pairs])
    resampled = np.mean([entry.resampled[metric] - plain.resampled[metric] for entry, plain in pairs], axis=0)
    return paired_effect(float(change), resampled)
