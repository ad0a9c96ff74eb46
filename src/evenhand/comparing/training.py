"""Fit every cell on every fold, and keep the out-of-fold scores."""

from dataclasses import dataclass, replace

import numpy as np

from evenhand.comparing.fits import Fits, capped
from evenhand.comparing.grid import Cell, FirstFold, Grid, pairs_of, plan_cells
from evenhand.comparing.racing import race
from evenhand.comparing.resampling import Resampled
from evenhand.comparing.tuning import tune
from evenhand.errors import UserError
from evenhand.execution.fit_runner import open_fit_runner
from evenhand.learning.learners.forest import ACCELERATED
from evenhand.settings import Execution, TrainStage


@dataclass(frozen=True)
class Effort:
    """What training took. Unlike the grid, it differs from run to run."""

    computed: int
    reused: int
    seconds: dict[str, float]  # by cell
    backends: dict[str, str]


def train_grid(resampled: Resampled, settings: TrainStage, execution: Execution) -> tuple[Grid, Effort]:
    cells, folds = _plan(settings, resampled), resampled.folds
    specs = {name: capped(spec, settings.race.max_rows) for name, spec in settings.model.items()}
    with open_fit_runner(folds, settings.seed, execution) as runner:
        fits = Fits(specs, [fold.truth for fold in folds], runner, resampled.sizes)
        finalists = race(fits, pairs_of(cells), settings.race, len(folds[0].rows.labels))
        fits.fit(finalists, len(folds), "Training")
        cells = [fits.conclude(cell) for cell in cells]
        if settings.tuning.trials:
            cells += tune(fits, cells, settings.tuning, settings.seed)
    scored = [cell for cell in cells if cell.status == "ok"]
    if not any(cell.folds == len(folds) for cell in scored):
        causes = "".join(f"\n  {cell.name}: {cell.note}" for cell in cells[:10])
        raise UserError(f"No cell succeeded. Mend the cause, or choose other models or remedies.{causes}")
    scores = {cell.pair: fits.cell_scores(cell) for cell in scored}
    details = {cell.name: fits.details(cell) for cell in scored}
    seconds = {cell.name: fits.seconds(cell) for cell in scored}
    backends = {"forests": "oneDAL" if ACCELERATED else "scikit-learn"}
    grid = Grid(cells, fits.specs, scores, details, _first_fold(resampled))
    return grid, Effort(len(runner.computed), len(runner.reused), seconds, backends)


def _plan(settings: TrainStage, resampled: Resampled) -> list[Cell]:
    """The grid, with what resampling found: which remedies weigh rows, adjusted themselves or failed."""
    samples = [(remedy, sample) for fold in resampled.folds for remedy, sample in fold.samples.items()]
    weighing = {remedy for remedy, sample in samples if np.ptp(sample.class_weights)}
    lacking = [name for name, spec in settings.remedy.items() if spec.needs_costs and not resampled.has_costs]
    unusable = dict.fromkeys(lacking, "It needs `costs`, and none were given.")
    cells = []
    for cell in plan_cells(settings, weighing, unusable):
        if cell.status == "ok" and cell.sample in resampled.failures:
            cell = replace(cell, status="failed", note=resampled.failures[cell.sample])
        elif cell.status == "ok":
            notes = [note for remedy, sample in samples if remedy == cell.sample for note in sample.notes]
            cell = replace(cell, note=" ".join(dict.fromkeys(notes)))
        cells.append(cell)
    return cells


def _first_fold(resampled: Resampled) -> FirstFold:
    fold = resampled.folds[0]
    counts = {remedy: sample.counts(fold.rows).tolist() for remedy, sample in fold.samples.items()}
    weights = {remedy: sample.class_weights.tolist() for remedy, sample in fold.samples.items()}
    return FirstFold(resampled.columns, fold.truth, counts, weights)
