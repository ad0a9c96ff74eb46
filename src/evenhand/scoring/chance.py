"""What a metric comes to when the features tell nothing, and whether predictions do better."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from evenhand.scoring.metrics import METRICS, Tally
from evenhand.scoring.objective import Objective
from evenhand.scoring.predictions import Predictions
from evenhand.scoring.ranking import influence, score_by
from evenhand.scoring.uncertainty import RESAMPLES, Bootstrap

MOST_COUNTS = 5_000_000  # of shuffled confusion matrices, in memory at once


def chance_score(metric: str, rows: Predictions, objective: Objective) -> float:
    """Of the same predictions dealt at random; for a metric of scores, of giving every row the class shares."""
    if metric not in METRICS:
        return score_by(metric, _class_shares(rows), rows.truth, rows.weights)
    seen = objective.tally(rows.truth, rows.predicted, rows.weights)
    return float(METRICS[metric](_unrelated(seen, objective.costs), objective.beta))


def gain_from_mixing(metric: str, rows: Predictions, folds: np.ndarray, objective: Objective) -> float:
    """Blind models that each favour another class score more when their folds are pooled than any of them does."""
    if metric not in METRICS:
        return 0.0
    by_fold = objective.tally(rows.truth, rows.predicted, rows.weights, folds)
    actual = np.broadcast_to(by_fold.actual.sum(axis=0), by_fold.actual.shape)
    alone = _unrelated(replace(by_fold, actual=actual, predicted=by_fold.rate * actual[0].sum()), objective.costs)
    each = METRICS[metric](alone, objective.beta)
    return chance_score(metric, rows, objective) - float(np.average(each, weights=by_fold.rows))


def against_chance(rows: Predictions, bootstrap: Bootstrap) -> tuple[float, float]:
    """The metric by chance, and the p-value of doing better.

    Shuffling treats rows as independent, which groups and repeats are not; resampling allows for that but is
    loose for tiny classes. The larger p-value counts.
    """
    objective = bootstrap.objective
    if objective.judges_scores:
        chance, by_shuffling = chance_score(objective.metric, rows, objective), 0
        leads = _leads_of_scores(rows, bootstrap, chance)
    else:
        shuffled = np.concatenate([objective.merit(part) for part in _shuffles(rows, bootstrap)], axis=None)[:RESAMPLES]
        seen = objective.merit(objective.tally(rows.truth, rows.predicted, rows.weights))
        chance, by_shuffling = objective.sign * float(shuffled.mean()), int(np.sum(shuffled >= seen - 1e-12))
        resampled = bootstrap.resample(rows.predicted)
        leads = objective.merit(resampled) - objective.merit(_unrelated(resampled, objective.costs))
    by_resampling = int(np.sum(leads.mean() + bootstrap.stretch * (leads - leads.mean()) <= 1e-12))
    return chance, (1 + max(by_shuffling, by_resampling)) / (1 + RESAMPLES)


def _leads_of_scores(rows: Predictions, bootstrap: Bootstrap, chance: float) -> np.ndarray:
    """With no shuffles to guard tiny classes, these resamples are widened and softened as the interval's are."""
    metric, facts = bootstrap.objective.metric, (rows.truth, rows.weights)
    pulls = influence(metric, rows.probabilities, *facts) - influence(metric, _class_shares(rows), *facts)
    lead = score_by(metric, rows.probabilities, *facts) - chance
    return bootstrap.objective.sign * (lead + rows.widening * bootstrap.softened_shifts(pulls))


def _class_shares(rows: Predictions) -> np.ndarray:
    counts = np.bincount(rows.truth, rows.weights, rows.probabilities.shape[1])
    return np.broadcast_to(counts / counts.sum(), rows.probabilities.shape)


def _shuffles(rows: Predictions, bootstrap: Bootstrap) -> Iterator[Tally]:
    """Draws whole confusion matrices where they are smaller than the rows, and shuffles the rows where not."""
    from scipy.stats import random_table

    objective, random = bootstrap.objective, bootstrap.random
    if objective.classes**2 > len(rows.truth):
        yield from (
            objective.tally(rows.truth, random.permutation(rows.predicted), rows.weights) for _ in range(RESAMPLES)
        )
        return
    counted, class_weights = objective.tally(rows.truth, rows.predicted), np.ones((objective.classes, 1))
    if rows.weights is not None:
        class_weights[rows.truth, 0] = rows.weights
    tables = random_table(counted.actual, counted.predicted, seed=random)
    batch = int(np.clip(MOST_COUNTS // objective.classes**2, 1, RESAMPLES))
    for _ in range(0, RESAMPLES, batch):
        yield Tally.of(tables.rvs(batch, method="patefield") * class_weights, objective.costs)


def _unrelated(tally: Tally, costs: np.ndarray | None) -> Tally:
    """What the same numbers of predictions of each class would get, on average, if dealt at random."""
    cost_of_a_row = 1 - tally.rate if costs is None else tally.rate @ costs.T
    return Tally(tally.actual * tally.rate, tally.predicted, tally.actual, tally.actual * cost_of_a_row)
