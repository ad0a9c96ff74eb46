"""Search the leading models' parameters. Each trial that is not pruned becomes a cell like any other."""

from dataclasses import replace
from typing import Any

import optuna

from evenhand.errors import UserError
from evenhand.learning.cells import Cell, check_model
from evenhand.learning.training import Pair, Training
from evenhand.settings import TUNED, ModelSpec, TuningSettings

PRUNING_FOLDS = 2


def tune(training: Training, cells: list[Cell], settings: TuningSettings, seed: int) -> list[Cell]:
    """The surviving trials' cells.

    Trials are drawn at random, not steered by earlier scores: a steered search would fit the held-out rows in a way
    that repeating the choice on other folds cannot undo, and `expected` would flatter it.
    """
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    trials: dict[Pair, tuple[Cell, optuna.Trial]] = {}
    for leader in _leaders(training, cells)[: settings.models]:
        pruner = optuna.pruners.SuccessiveHalvingPruner(min_resource=1, reduction_factor=3)
        study = optuna.create_study(sampler=optuna.samplers.RandomSampler(seed), pruner=pruner, study_name=leader.model)
        for _ in range(settings.trials):
            trial = study.ask()
            cell = _trial_cell(training, leader, trial)
            trials[cell.model, cell.sample] = cell, trial
    training.fit(list(trials), min(PRUNING_FOLDS, len(training.truths)), "Tuning")
    losses = {pair: float(training.losses(pair).mean()) for pair in trials if not training.error(pair)}
    # Best first, so that the pruner's verdict on a trial does not depend on its place in the queue.
    for pair in sorted(losses, key=losses.__getitem__):
        trials[pair][1].report(losses[pair], step=1)
    survivors = [pair for pair in losses if not trials[pair][1].should_prune()]
    training.fit(survivors, len(training.truths), "Finishing the best trials")
    return [training.conclude(trials[pair][0]) for pair in trials if pair in survivors or pair not in losses]


def _leaders(training: Training, cells: list[Cell]) -> list[Cell]:
    """The best cell of each model that declares a search space, best first."""
    tunable = [cell for cell in cells if cell.folds == len(training.truths) and training.specs[cell.model].search]
    ranked = sorted(tunable, key=lambda cell: (training.losses((cell.model, cell.sample)).mean(), cell.tunes_rule))
    best = {cell.model: cell for cell in reversed(ranked)}
    return [cell for cell in ranked if best[cell.model] is cell]


def _trial_cell(training: Training, leader: Cell, trial: optuna.Trial) -> Cell:
    spec, name = training.specs[leader.model], f"{leader.model}_trial{trial.number + 1}"
    drawn = {key: _draw(trial, key, space) for key, space in spec.search.items()}
    training.specs[name] = ModelSpec.model_validate(spec.model_dump() | drawn)
    check_model(leader.model, training.specs[name])
    note = "Tuned: " + ", ".join(f"{key}={value}" for key, value in drawn.items()) + "."
    parameters = training.specs[name].parameters
    trial_cell = replace(leader, model=name, members=[name], tuned_from=leader.model)
    return replace(trial_cell, family=TUNED, note=note, parameters=parameters)


def _draw(trial: optuna.Trial, key: str, space: dict[str, Any]) -> Any:
    if space.keys() == {"choices"}:
        return space["choices"][trial.suggest_categorical(key, range(len(space["choices"])))]
    if not {"low", "high"} <= space.keys() <= {"low", "high", "log"}:
        raise UserError(f"The `_search_` space of {key!r} must hold `choices`, or `low`, `high` and perhaps `log`.")
    if isinstance(space["low"], int) and isinstance(space["high"], int):
        return trial.suggest_int(key, **space)
    return float(f"{trial.suggest_float(key, **space):.3g}")
