"""Search the leading models' parameters. Each trial that is not pruned becomes a cell like any other."""

from typing import Any

import numpy as np

from evenhand.comparing.fits import Fits
from evenhand.comparing.grid import Cell, check_model, first_of_each
from evenhand.errors import UserError
from evenhand.settings import TUNED, ModelSpec, TuningSettings

PRUNING_FOLDS = 2
PRUNING_FACTOR = 3  # one trial in this many is finished


def tune(fits: Fits, cells: list[Cell], settings: TuningSettings, seed: int) -> list[Cell]:
    """The cells of the trials that survived or failed.

    Trials are drawn at random, not steered by earlier scores: a steered search would fit the held-out rows in a way
    that repeating the choice on other folds cannot undo, and `expected` would flatter it.
    """
    searches = [_trials(fits, leader, settings.trials, seed) for leader in _leaders(fits, cells)[: settings.models]]
    trials = [trial for search in searches for trial in search]
    fits.fit([trial.pair for trial in trials], min(PRUNING_FOLDS, len(fits.truths)), "Tuning")
    pruned = [trial for search in searches for trial in _losers(fits, search)]
    survivors = [trial for trial in trials if trial not in pruned]
    fits.fit([trial.pair for trial in survivors], len(fits.truths), "Finishing the best trials")
    return [fits.conclude(trial) for trial in survivors]


def _leaders(fits: Fits, cells: list[Cell]) -> list[Cell]:
    """The best cell of each model that declares a search space, best first."""
    tunable = [cell for cell in cells if cell.folds == len(fits.truths) and fits.specs[cell.model].search]
    ranked = sorted(tunable, key=lambda cell: (fits.losses(cell.pair).mean(), cell.tunes_rule))
    return first_of_each(ranked, lambda cell: cell.model)


def _losers(fits: Fits, trials: list[Cell]) -> list[Cell]:
    scored = [trial for trial in trials if not fits.error(trial.pair)]
    ranked = sorted(scored, key=lambda trial: fits.losses(trial.pair).mean())
    return ranked[max(len(ranked) // PRUNING_FACTOR, 1) :]


def _trials(fits: Fits, leader: Cell, count: int, seed: int) -> list[Cell]:
    spec, random, trials = fits.specs[leader.model], np.random.default_rng(seed), []
    for number in range(1, count + 1):
        drawn = {key: _draw(key, space, random) for key, space in spec.search.items()}
        name, varied = f"{leader.model}_trial{number}", ModelSpec.model_validate(spec.model_dump() | drawn)
        check_model(leader.model, varied)
        note = "Tuned: " + ", ".join(f"{key}={value}" for key, value in drawn.items()) + "."
        trials.append(fits.variant(leader, name, varied, note=note, tuned_from=leader.model, family=TUNED))
    return trials


def _draw(key: str, space: dict[str, Any], random: np.random.Generator) -> Any:
    if space.keys() == {"choices"}:
        return space["choices"][random.integers(len(space["choices"]))]
    if not {"low", "high"} <= space.keys() <= {"low", "high", "log"}:
        raise UserError(f"The `_search_` space of {key!r} must hold `choices`, or `low`, `high` and perhaps `log`.")
    if space["low"] > space["high"] or (space.get("log") and space["low"] <= 0):
        raise UserError(
            f"In the `_search_` space of {key!r}, `low` must not exceed `high`, and `log` needs it above 0."
        )
    whole = isinstance(space["low"], int) and isinstance(space["high"], int)
    low, high = space["low"] - whole / 2, space["high"] + whole / 2  # so that rounding is fair to both ends
    value = np.exp(random.uniform(np.log(low), np.log(high))) if space.get("log") else random.uniform(low, high)
    return round(value) if whole else float(f"{value:.3g}")
