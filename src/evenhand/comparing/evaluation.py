"""Score and compare the cells from their out-of-fold scores. Nothing is fitted."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from evenhand.comparing.grid import Grid
from evenhand.comparing.heldout import HeldOut
from evenhand.comparing.leaderboard import Scorer, leaderboard, per_class, remedy_effects
from evenhand.execution.engines import in_parallel
from evenhand.scoring.objective import Objective
from evenhand.settings import EvaluateStage, Execution
from evenhand.table.table import Split, Table


@dataclass(frozen=True)
class Evaluation:
    held_out: HeldOut
    decisions: dict[str, np.ndarray]  # by cell, for the held-out rows
    confusions: dict[str, np.ndarray]
    leaderboard: pd.DataFrame
    per_class: pd.DataFrame
    effects: list[dict[str, Any]]


def evaluate(table: Table, split: Split, grid: Grid, settings: EvaluateStage, execution: Execution) -> Evaluation:
    held_out, objective = HeldOut.of(table, split), Objective.of(settings.goal, table.classes)
    scored = in_parallel(Scorer.score, Scorer(grid, held_out, objective, settings.seed), grid.scored, execution)
    return Evaluation(
        held_out,
        {entry.cell.name: entry.predicted for entry in scored},
        {entry.cell.name: entry.confusion for entry in scored},
        leaderboard(grid.cells, scored, objective),
        per_class(scored, table.classes, objective.beta),
        remedy_effects(scored, objective),
    )
