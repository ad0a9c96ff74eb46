"""How the cells compare."""

from typing import Any

import pandas as pd

from evenhand.comparing.grid import Cell
from evenhand.comparing.scorer import COMPARED, Scored
from evenhand.scoring.contrasts import Draws, Judge
from evenhand.scoring.metrics import Tally
from evenhand.scoring.objective import Objective
from evenhand.scoring.ranking import AREAS, LOSSES
from evenhand.settings import NO_REMEDY

LATER_COLUMNS = (
    *(f"{name}_{average}" for name in AREAS for average in ("macro", "weighted")),
    *(*LOSSES, "hinge_loss", "tied_with_best", "effect", "effect_low", "effect_high"),
)


def leaderboard(cells: list[Cell], scored: list[Scored], objective: Objective, judge: Judge) -> pd.DataFrame:
    """Best first; then the cells that lost a race, and last those with no scores."""
    finished, metric = [entry for entry in scored if entry.draws], objective.metric
    ties = judge.tied_with_best([entry.draws[metric] for entry in finished], objective.sign)
    extras: dict[str, dict[str, Any]] = {entry.cell.name: dict(entry.scores) for entry in scored}
    for entry, tied in zip(finished, ties, strict=True):
        extras[entry.cell.name]["tied_with_best"] = tied
        if objective.requirements:
            extras[entry.cell.name]["meets_requirements"] = objective.is_met_by(Tally.of(entry.confusion))
        if objective.lacks_probabilities(entry.cell.kind):
            note = f"It gives no probabilities, so its {metric} is that of its scores once calibrated on other folds."
            extras[entry.cell.name]["note"] = f"{entry.cell.note} {note}".strip()
    for entry, plain in _beside_no_remedy(finished):
        extras[entry.cell.name] |= judge.effect(entry.draws[metric] - plain.draws[metric])

    def standing(cell: Cell) -> tuple[int, float]:
        score = extras.get(cell.name, {}).get(metric)
        return -cell.folds, float("inf") if score is None else -objective.sign * score

    rows = [
        {"model": cell.model, "remedy": cell.remedy, "status": cell.status, "note": cell.note}
        | extras.get(cell.name, {})
        | {"family": cell.family, "folds": cell.folds, "training_rows": cell.training_rows}
        for cell in sorted(cells, key=standing)
    ]
    board = pd.DataFrame(rows)
    return board.reindex(columns=[*(name for name in board if name not in LATER_COLUMNS), *LATER_COLUMNS]).round(10)


def per_class(scored: list[Scored], classes: list[str]) -> pd.DataFrame:
    tables = [
        {"model": entry.cell.model, "remedy": entry.cell.remedy, "class": classes} | entry.classes for entry in scored
    ]
    return pd.concat(map(pd.DataFrame, tables), ignore_index=True).round(10)


def remedy_effects(scored: list[Scored], objective: Objective, judge: Judge) -> list[dict[str, Any]]:
    """Each remedy's change from `none`, for each model, and as a mean over the models (`model` is then None)."""
    groups: dict[tuple[str, str | None], list[tuple[Scored, Scored]]] = {}
    for entry, plain in _beside_no_remedy([entry for entry in scored if entry.draws]):
        for model in (None, entry.cell.model):
            groups.setdefault((entry.cell.remedy, model), []).append((entry, plain))
    return [
        {"remedy": remedy, "model": model, "metric": metric}
        | judge.effect(Draws.mean([entry.draws[metric] - plain.draws[metric] for entry, plain in group]))
        for (remedy, model), group in groups.items()
        for metric in dict.fromkeys((objective.metric, *COMPARED))
    ]


def _beside_no_remedy(finished: list[Scored]) -> list[tuple[Scored, Scored]]:
    plain = {entry.cell.model: entry for entry in finished if entry.cell.remedy == NO_REMEDY}
    remedied = [entry for entry in finished if entry.cell.remedy != NO_REMEDY]
    return [(entry, plain[entry.cell.model]) for entry in remedied if entry.cell.model in plain]
