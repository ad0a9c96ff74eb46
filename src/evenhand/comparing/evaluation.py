"""Score and compare the cells from their out-of-fold scores. Nothing is fitted."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from evenhand.comparing.grid import Grid
from evenhand.comparing.heldout import HeldOut
from evenhand.comparing.leaderboard import leaderboard, per_class, remedy_effects
from evenhand.comparing.scorer import Scorer
from evenhand.execution.engines import in_parallel
from evenhand.scoring.objective import Objective
from evenhand.settings import Execution
from evenhand.stage_settings import EvaluateStage
from evenhand.table.shares import real_shares
from evenhand.table.table import Split, Table


@dataclass(frozen=True)
class Evaluation:
    held_out: HeldOut
    decisions: dict[str, np.ndarray]  # by cell, for the held-out rows
    confusions: dict[str, np.ndarray]
    leaderboard: pd.DataFrame
    per_class: pd.DataFrame
    effects: list[dict[str, Any]]
    merits: dict[str, list[float]]  # by finished cell: on all held-out rows, then on each turn's basis


def evaluate(table: Table, split: Split, grid: Grid, settings: EvaluateStage, execution: Execution) -> Evaluation:
    held_out = HeldOut.of(table, split, real_shares(table, settings.prevalence))
    objective = Objective.of(settings.goal, table.classes)
    scorer = Scorer(grid, held_out, objective, settings.seed)
    scored = in_parallel(Scorer.score, scorer, grid.scored, execution)
    return Evaluation(
        held_out,
        {entry.cell.name: entry.predicted for entry in scored},
        {entry.cell.name: entry.confusion for entry in scored},
        leaderboard(grid.cells, scored, objective, scorer.judge),
        per_class(scored, table.classes),
        remedy_effects(scored, objective, scorer.judge),
        {entry.cell.name: entry.merits for entry in scored if entry.merits},
    )
