"""Choose a recipe on the training rows, test it once, then build it from all rows."""

import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from evenhand.champion.contest import Contest
from evenhand.champion.importance import permutation_importance
from evenhand.champion.model import Champion
from evenhand.champion.predictor import Predictor
from evenhand.champion.refitting import Builder
from evenhand.champion.verdict import Estimate, Predictions, Verdict, measure, requirements_met
from evenhand.comparing.evaluation import Evaluation
from evenhand.comparing.grid import Grid
from evenhand.comparing.selection import Candidate
from evenhand.execution.engines import in_parallel
from evenhand.scoring.objective import Objective
from evenhand.settings import ChampionStage, Execution
from evenhand.table.preparation import Prepared
from evenhand.table.table import Split


@dataclass(frozen=True)
class Crowning:
    predictor: Predictor
    verdict: Verdict
    rows_per_second: int  # apart from the verdict, which is the same in every run


@dataclass(frozen=True)
class _Tested:
    predictions: Predictions
    importance: list[dict[str, Any]]
    rows_per_second: int


def crown(
    prepared: Prepared, split: Split, grid: Grid, evaluation: Evaluation, settings: ChampionStage, execution: Execution
) -> Crowning:
    table, held_out, seed = prepared.table, evaluation.held_out, settings.seed
    objective = Objective.of(settings.goal, table.classes)
    finished = [cell for cell in grid.scored if cell.folds == len(split.folds)]
    candidates = [Candidate(cell, grid.scores[cell.pair], evaluation.decisions[cell.name]) for cell in finished]
    contest = Contest.of(candidates, held_out, objective, settings.champion)

    rows, bases = zip(*contest.turns(), strict=True)
    recipe, *others = in_parallel(Contest.choose, contest, [held_out.everything(), *bases], execution)
    builder = Builder(recipe, contest, grid.specs, settings.resample, table, settings.refits)
    jobs: list[Any] = [_test, _build]
    tested, champion = in_parallel(lambda builder, job: job(builder, split), builder, jobs, execution)

    unseen = contest.apply(list(zip(rows, others, strict=True)))
    expected = Estimate.of(unseen, objective, table.classes, seed, contest.side_by_side([recipe, *others]))
    test = Estimate.of(tested.predictions, objective, table.classes, seed)
    verdict = Verdict(
        name=recipe.name,
        members=list(zip(recipe.cells, recipe.blend.weights, strict=True)),
        metric=objective.metric,
        cv=measure(contest.apply([(np.arange(len(held_out.truth)), recipe)]), objective),
        expected=expected,
        test=test,
        requirements=requirements_met(objective, expected, test),
        importance=tested.importance,
        rows=len(_final_rows(builder, split)),
    )
    return Crowning(Predictor(champion, prepared.schema, settings.given), verdict, tested.rows_per_second)


def _test(builder: Builder, split: Split) -> _Tested:
    champion, table, test = builder.build(split.train), builder.table, split.test
    features, truth = table.features.iloc[test], table.labels[test]
    started = time.perf_counter()
    probabilities = champion.probabilities(features)
    speed = len(truth) / (time.perf_counter() - started)
    predictions = Predictions(test, truth, table.groups[test], probabilities, champion.decide(probabilities))
    importance = permutation_importance(champion, features, truth, builder.contest.objective, builder.resample.seed)
    return _Tested(predictions, importance, round(speed))


def _build(builder: Builder, split: Split) -> Champion:
    return builder.build(_final_rows(builder, split))


def _final_rows(builder: Builder, split: Split) -> np.ndarray:
    """The user's own test table stays unseen, so that they can go on scoring the saved model on it."""
    return np.union1d(split.train, split.test) if builder.table.given_test is None else split.train
