"""Fit every cell on every fold, and keep the out-of-fold scores."""

from dataclasses import dataclass, replace

import numpy as np

from evenhand.comparing.fits import Fits, capped
from evenhand.comparing.grid import Cell, FirstFold, Grid, pairs_of, plan_cells
from evenhand.comparing.planning import FINALS, Planner, run_finals
from evenhand.comparing.racing import race
from evenhand.comparing.resampling import Resampled
from evenhand.comparing.tuning import tune
from evenhand.errors import UserError
from evenhand.execution.engines import worker_count
from evenhand.execution.estimates import Shape
from evenhand.execution.fit_runner import open_fit_runner
from evenhand.execution.progress import say
from evenhand.findings import counted
from evenhand.learning.learners.forest import ACCELERATED
from evenhand.settings import BASELINE, Execution
from evenhand.stage_settings import TrainStage

HOPELESS_IN_A_RACE = 3  # budgets. It runs few cells, so one model may have more than it would in a whole grid


@dataclass(frozen=True)
class Effort:
    """What training took. Unlike the grid, it differs from run to run."""

    computed: int
    reused: int
    seconds: dict[str, float]  # by cell
    backends: dict[str, str]


def train_grid(resampled: Resampled, settings: TrainStage, execution: Execution) -> tuple[Grid, Effort]:
    folds = resampled.folds
    planner = Planner(Shape.of(folds[0].rows), resampled.sizes, len(folds), settings.plan.seconds)
    specs = {name: capped(spec, settings.race.max_rows) for name, spec in settings.model.items()}
    with open_fit_runner(folds, settings.seed, execution) as runner:
        fits = Fits(specs, [fold.truth for fold in folds], runner, planner.sizes)
        cells = _cells(settings, resampled)
        if settings.race.rungs:
            cells = _race(fits, cells, planner, settings, execution)
        else:
            cells = _compare_all(fits, cells, planner, execution)
        if settings.tuning.trials:
            cells += tune(fits, cells, settings.tuning, settings.seed)
    for name, spec in settings.model.items() if settings.race.max_rows else ():
        fits.specs[name] = planner.for_the_champion(fits.specs[name], spec.max_rows)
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


def _compare_all(fits: Fits, cells: list[Cell], planner: Planner, execution: Execution) -> list[Cell]:
    """Every cell on every fold, and on equally many rows."""
    cells = planner.without_the_hopeless(fits.specs, cells, budgets=1)
    unlimited, pairs = fits.specs, pairs_of(cells)
    rows = planner.affordable_rows(unlimited, pairs)
    limit = f" Each trains on at most {rows:,} rows (plan.seconds), and then the leaders on all." if rows else ""
    finals = FINALS * planner.budget if rows and planner.budget else 0
    _announce(planner.seconds(unlimited, pairs, rows) + finals, limit, execution)
    fits.specs = {name: capped(spec, rows) for name, spec in unlimited.items()}
    fits.fit(pairs, planner.folds, "Training")
    cells = [fits.conclude(cell) for cell in cells]
    return cells + run_finals(fits, cells, planner, unlimited)


def _race(fits: Fits, cells: list[Cell], planner: Planner, settings: TrainStage, execution: Execution) -> list[Cell]:
    """Only the cells that survive the heats, and fit in the budget, are scored on every fold."""
    cells = planner.without_the_hopeless(fits.specs, cells, budgets=HOPELESS_IN_A_RACE)
    baselines = pairs_of([cell for cell in cells if cell.family == BASELINE])
    runners = [pair for pair in pairs_of(cells) if pair not in baselines]
    strong = {name: planner.at_full_strength(spec) for name, spec in fits.specs.items()}
    dearest = sorted(runners, key=lambda pair: -planner.seconds(strong, [pair]))
    _announce(planner.seconds(strong, planner.affordable(strong, dearest)), "", execution)
    ranked = race(fits, runners, settings.race, planner.rows)
    finalists = planner.affordable(strong, ranked) if fits.outcomes else ranked
    fits.specs = strong
    fits.fit(baselines + finalists, planner.folds, "Training")
    return [fits.conclude(cell) for cell in cells]


def _announce(seconds: float, detail: str, execution: Execution) -> None:
    if execution.progress:
        seconds /= worker_count(execution.jobs)
        wait = counted(round(seconds / 60), "minute") if seconds > 90 else counted(max(round(seconds), 1), "second")
        say(f"Plan: the fits should take roughly {wait}, less any that are cached.{detail}")


def _cells(settings: TrainStage, resampled: Resampled) -> list[Cell]:
    """The grid, with what resampling found: which remedies weigh rows, adjusted themselves or failed."""
    samples = [(remedy, sample) for fold in resampled.folds for remedy, sample in fold.samples.items()]
    weighing = {remedy for remedy, sample in samples if np.ptp(sample.class_weights)}
    lacking = [name for name, spec in settings.remedy.items() if spec.needs_costs and not resampled.has_costs]
    unusable = dict.fromkeys(lacking, "It needs `costs`, and none were given.")
    cells = []
    inventing = {remedy for remedy, sample in samples if len(sample.synthetic)}
    for cell in plan_cells(settings, weighing, unusable, inventing):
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
    return FirstFold(fold.truth, counts, weights)
