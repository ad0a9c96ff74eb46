"""Fit every cell on every fold, and keep the out-of-fold scores."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from evenhand.errors import UserError
from evenhand.learning.cells import Cell, plan_cells
from evenhand.learning.learners.forest import ACCELERATED
from evenhand.learning.training import Training, capped, pairs_of, race
from evenhand.runtime.cache import FitCache
from evenhand.runtime.engines.opening import open_engine
from evenhand.runtime.files import write_json
from evenhand.runtime.fit_runner import FitRunner
from evenhand.runtime.paths import Paths
from evenhand.runtime.stage_files.folds import read_folds, read_index, read_truths
from evenhand.runtime.stage_files.journal import note
from evenhand.runtime.stage_files.results import Grid, write_grid, write_scores
from evenhand.settings import NO_REMEDY, Execution, TrainStage


def run(settings: TrainStage, paths: Paths, execution: Execution) -> None:
    index, cache = read_index(paths), FitCache(paths.cache, execution.cache_gb)
    cells = _plan(settings, index)
    with open_engine(execution, partial(read_folds, paths)) as engine:
        runner = FitRunner(index, engine, cache, settings.seed)
        specs = {name: capped(spec, settings.race.max_rows) for name, spec in settings.model.items()}
        training = Training(specs, read_truths(paths), runner)
        finalists = race(training, pairs_of(cells), settings.race, index["folds"][0]["samples"][NO_REMEDY]["rows"])
        training.fit(finalists, len(training.truths), "Training")
        cells = [training.conclude(cell) for cell in cells]
        if settings.tuning.trials:
            from evenhand.learning.tuning import tune

            cells += tune(training, cells, settings.tuning, settings.seed)
    cache.prune()
    scored = [cell for cell in cells if cell.status == "ok"]
    if not any(cell.folds == len(training.truths) for cell in scored):
        causes = "".join(f"\n  {cell.name}: {cell.note}" for cell in cells[:10])
        raise UserError(f"No cell succeeded. Mend the cause, or choose other models or remedies.{causes}")
    for cell in {(cell.model, cell.sample): cell for cell in scored}.values():
        write_scores(cell, training.cell_scores(cell), paths)
    write_grid(Grid(index["classes"], cells, training.specs), paths)
    note(paths, "train", computed=len(runner.computed), reused=len(runner.reused))
    record = {
        "fits": len(runner.computed | runner.reused),
        "backends": {"forests": "oneDAL" if ACCELERATED else "scikit-learn"},
        "cells": {cell.name: training.cell_facts(cell) for cell in scored},
    }
    write_json(paths.training, record)


def _plan(settings: TrainStage, index: dict[str, Any]) -> list[Cell]:
    """The grid, with what resampling found: which remedies weigh rows, adjusted themselves or failed."""
    samples = [(remedy, sample) for fold in index["folds"] for remedy, sample in fold["samples"].items()]
    weighing = {remedy for remedy, sample in samples if np.ptp(sample["class_weights"])}
    unusable = {} if index["has_costs"] else {"cost_weight": "It needs `costs`, and none were given."}
    cells = []
    for cell in plan_cells(settings, weighing, unusable):
        if cell.status == "ok" and cell.sample in index["failures"]:
            cell = replace(cell, status="failed", note=index["failures"][cell.sample])
        elif cell.status == "ok":
            notes = [note for remedy, sample in samples if remedy == cell.sample for note in sample["notes"]]
            cell = replace(cell, note=" ".join(dict.fromkeys(notes)))
        cells.append(cell)
    return cells
