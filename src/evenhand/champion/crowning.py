"""Choose a recipe on the training rows, test it once, then build it from all rows."""

import time
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from evenhand.champion import promises
from evenhand.champion.allowance import allowances, with_allowances
from evenhand.champion.contest import Contest
from evenhand.champion.importance import Influence, permutation_importance
from evenhand.champion.predictor import Predictor
from evenhand.champion.profiling import make_profile
from evenhand.champion.refitting import Builder, Built
from evenhand.champion.verdict import Estimate, Verdict, measure
from evenhand.comparing.evaluation import Evaluation
from evenhand.comparing.grid import Cell, Grid
from evenhand.comparing.heldout import resampled_units
from evenhand.comparing.selection import Recipe
from evenhand.execution.engines import in_parallel
from evenhand.scoring.objective import Objective
from evenhand.scoring.predictions import Predictions
from evenhand.settings import Execution
from evenhand.stage_settings import ChampionStage
from evenhand.table.embargo import before_a_gap
from evenhand.table.preparation import Prepared
from evenhand.table.table import Split, Table


@dataclass(frozen=True)
class Crowning:
    predictor: Predictor
    verdict: Verdict
    rows_per_second: int  # apart from the verdict, which is the same in every run


@dataclass(frozen=True)
class _Tested:
    predictions: Predictions | None  # None with no test rows
    importance: list[Influence]
    rows_per_second: int


def crown(
    prepared: Prepared, split: Split, grid: Grid, evaluation: Evaluation, settings: ChampionStage, execution: Execution
) -> Crowning:
    table = prepared.table
    contest = Contest.of(grid, evaluation, Objective.of(settings.goal, table.classes), settings.champion)
    recipe, *others = in_parallel(Contest.choose, contest, contest.bases(), execution, title="Choosing the champion")
    fold_rows = max(len(fold.fit) for fold in split.folds)
    builder = Builder(recipe, contest, grid.specs, settings.resample, table, settings.refits, fold_rows)
    tested, (champion, held_back) = _test_and_build(builder, split, execution)
    rows = _final_rows(table, split)
    verdict = _judge(builder, others, tested, len(rows), settings)
    verdict = _allowing_for(verdict, contest, _growth(builder, held_back, split))
    verdict = replace(verdict, notes=tuple(_held_back_note(cell, fold_rows) for cell in held_back))
    if verdict.review:
        champion = replace(champion, review_bar=verdict.review.bar)
    profile = make_profile(table, rows, verdict)
    return Crowning(Predictor(champion, prepared.schema, settings.given, profile), verdict, tested.rows_per_second)


def _judge(builder: Builder, others: list[Recipe], tested: _Tested, rows: int, settings: ChampionStage) -> Verdict:
    """`others` are the recipes chosen without each fold."""
    recipe, contest, labels = builder.recipe, builder.contest, builder.table.classes
    objective, seed, accuracy = contest.objective, settings.seed, settings.review.accuracy
    unseen, test = contest.unseen(others), tested.predictions
    free = contest.unseen([replace(other, rule=other.free_rule) for other in others]) if objective.wishes else None
    return Verdict(
        name=recipe.name,
        members=list(zip(recipe.cells, recipe.blend.weights, strict=True)),
        metric=objective.metric,
        cv=measure(contest.seen(recipe), objective),
        expected=Estimate.of(unseen, measure(unseen, objective, seed), objective, labels),
        test=Estimate.of(test, measure(test, objective, seed, like=unseen), objective, labels) if test else None,
        requirements=promises.outcomes(objective, labels, unseen, test),
        importance=tested.importance,
        rows=rows,
        price=promises.price(objective, unseen, free) if free else None,
        review=promises.review(accuracy, unseen, test) if accuracy else None,
        shares=contest.held_out.shares,
    )


def _growth(builder: Builder, held_back: list[Cell], split: Split) -> float:
    """How many times a fold's rows the saved champion's members learn from, on average."""
    if builder.contest.held_out.in_time_order:
        return 1.0  # the rows that it adds are of another period, so no curve says what they are worth
    growth = len(_final_rows(builder.table, split)) / np.mean([len(fold.fit) for fold in split.folds])

    def own(cell: Cell) -> float:
        room = (builder.specs[cell.model].max_rows or np.inf) / cell.training_rows
        return 1 if cell in held_back else min(growth, room)

    return float(np.average([own(cell) for cell in builder.recipe.cells], weights=builder.recipe.blend.weights))


def _allowing_for(verdict: Verdict, contest: Contest, growth: float) -> Verdict:
    expected, sizes = verdict.expected, [len(rows) for rows, _ in contest.held_out.turns()]
    folds = np.repeat(np.arange(len(sizes)), sizes)
    gains = allowances(expected.predictions, folds, expected.scores, contest.objective, growth)
    return replace(verdict, expected=replace(expected, scores=with_allowances(expected.scores, gains)), allowance=gains)


def _test_and_build(builder: Builder, split: Split, execution: Execution) -> tuple[_Tested, Built]:
    if builder.table.given_test is not None:  # the model that is tested is then the one that is saved
        built = _build(builder, split)
        return _test(builder, split, built), built
    jobs: list[Any] = [_test, _build]
    tested, built = in_parallel(lambda own, job: job(own, split), builder, jobs, execution, "Building the champion")
    return tested, built


def _test(builder: Builder, split: Split, built: Built | None = None) -> _Tested:
    """With no test rows, the last fold shows the columns' importance and the speed, and gives no score."""
    learned, scored = (split.train, split.test) if len(split.test) else (split.folds[-1].fit, split.folds[-1].scored)
    table, shares = builder.table, builder.contest.held_out.shares
    if len(split.test) and table.given_test is None:
        learned = before_a_gap(table, learned, scored)
    champion, _ = built or builder.build(learned)
    features, truth = table.features.iloc[scored], table.labels[scored]
    started = time.perf_counter()
    probabilities = champion.probabilities(features)
    speed = len(truth) / (time.perf_counter() - started)
    weights = shares.weights(truth) if shares and shares.source == "prevalence" else None
    answers = probabilities, champion.decide(probabilities)
    predictions = Predictions(scored, truth, resampled_units(table)[scored], *answers, weights=weights)
    objective, seed = builder.contest.objective, builder.resample.seed
    importance = permutation_importance(champion, features, truth, objective, seed, weights)
    return _Tested(predictions if len(split.test) else None, importance, round(speed))


def _build(builder: Builder, split: Split) -> Built:
    return builder.build(_final_rows(builder.table, split))


def _held_back_note(cell: Cell, rows: int) -> str:
    return (
        f"On all rows, {cell.name} gave other probabilities than those that were calibrated. "
        f"So each of its saved fits learned from {rows:,} rows, as the folds did."
    )


def _final_rows(table: Table, split: Split) -> np.ndarray:
    """The user's own test table stays unseen, so that they can go on scoring the saved model on it."""
    return np.union1d(split.train, split.test) if table.given_test is None else split.train
