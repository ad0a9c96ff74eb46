from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from evenhand.scoring.budgets import class_in_queue, for_class, handled_alone
from evenhand.scoring.predictions import Predictions


def of_two_classes(probability, truth, groups=None, **rest):
    probability, rows = np.asarray(probability), np.arange(len(truth))
    probabilities = np.column_stack([1 - probability, probability])
    groups = rows if groups is None else groups
    return Predictions(rows, np.asarray(truth, int), groups, probabilities, (probability > 0.5).astype(int), **rest)


TEN = of_two_classes([0.1, 0.95, 0.2, 0.8, 0.7, 0.35, 0.6, 0.02, 0.45, 0.25], [0, 1, 0, 0, 1, 1, 1, 0, 0, 0])


def test_budgets_by_hand():
    fifth, half, everything = for_class(TEN, 1, [0.01, 0.2, 0.5, 1])
    assert (fifth.share, fifth.bar, fifth.precision.value, fifth.recall.value) == (0.2, 0.8, 0.5, 0.25)
    assert [own.lift.value for own in (fifth, half, everything)] == pytest.approx([1.25, 1.5, 1])


def test_a_budget_is_a_share_of_the_weight():
    # With each negative counted thrice there are 22 rows, and the likeliest 6 are 1, 0, 0, 0, 1, 1.
    (budget,) = for_class(replace(TEN, weights=np.where(TEN.truth, 1, 3) / 2.2), 1, [6 / 22])
    assert (budget.bar, budget.precision.value, budget.recall.value) == pytest.approx((0.6, 0.5, 0.75))


def test_ties_do_not_favour_the_rows_that_come_first():
    (budget,) = for_class(of_two_classes(np.full(1000, 0.1), np.arange(1000) < 100), 1, [0.1])
    assert budget.lift.low < 1 < budget.lift.high


def test_a_queue_by_hand():
    # The surest five are 0.02, 0.95, 0.1, 0.2 and 0.8, and only the last is wrong.
    half, everything = handled_alone(TEN, [0.5, 1])
    assert (half.bar, half.precision.value, everything.precision.value) == pytest.approx((0.8, 0.8, 0.8))
    (own,) = class_in_queue(TEN, 1, [0.65])
    assert (own.alone.value, own.recall.value, own.lost.value) == pytest.approx((3 / 4, 2 / 3, 1 / 4))


def test_confidence_is_that_of_the_answer_and_not_of_the_likeliest_class():
    eager = replace(TEN, predicted=(TEN.probabilities[:, 1] > 0.3).astype(int))
    assert handled_alone(eager, [1])[0].bar == 0.35


@pytest.mark.parametrize("size", [1, 8])
def test_intervals_cover_the_truth(size):
    def draw(groups, random):
        probability = expit(3 * random.normal(size=groups) - 4)
        truth = (random.random(groups) < probability).astype(int)
        return probability.repeat(size), truth.repeat(size), np.arange(groups).repeat(size)

    random, shares = np.random.default_rng(0), [0.05, 0.3]
    population = np.sort(expit(3 * random.normal(size=200_000) - 4))[::-1]
    tops = [population[: int(share * len(population))] for share in shares]
    covered = [
        [
            own.precision.low <= top.mean() <= own.precision.high,
            own.recall.low <= top.sum() / population.sum() <= own.recall.high,
        ]
        for _ in range(150)
        for own, top in zip(for_class(of_two_classes(*draw(500, random)), 1, shares), tops, strict=True)
    ]
    coverage = np.reshape(covered, (-1, 4)).mean(axis=0)
    assert coverage.min() >= 0.9
    assert coverage.mean() < 0.99
