import numpy as np
import pandas as pd
import pytest

from evenhand.errors import UserError
from evenhand.settings import SplitSettings
from evenhand.table.splitting import split_rows
from evenhand.table.table import Table


def table_of(labels, groups=None, times=None, given_test=None):
    labels, rows = np.asarray(labels), np.arange(len(labels))
    classes = [str(label) for label in range(labels.max() + 1)]
    return Table(pd.DataFrame(), {}, labels, classes, rows, rows if groups is None else groups, times, given_test)


def random_labels(random, rows):
    classes = random.integers(2, 8)
    return np.unique(random.choice(classes, rows, p=random.dirichlet(np.ones(classes))), return_inverse=True)[1]


def sides(split):
    return [(split.train, split.test)] + [(fold.fit, fold.scored) for fold in split.folds]


def counts(table, parts):
    return np.array([np.bincount(table.labels[part], minlength=len(table.classes)) for part in parts])


@pytest.mark.parametrize("seed", range(40))
def test_plain_rows_are_divided_as_evenly_as_whole_rows_allow(seed):
    random = np.random.default_rng(seed)
    table = table_of(random_labels(random, random.integers(30, 400)))
    settings = SplitSettings(folds=int(random.integers(2, 8)), test_size=random.uniform(0.1, 0.5))
    split = split_rows(table, settings, seed)
    assert sorted([*split.train, *split.test]) == list(table.rows)
    assert sorted(np.concatenate([fold.scored for fold in split.folds])) == list(split.train)
    assert all(sorted([*fold.fit, *fold.scored]) == list(split.train) for fold in split.folds)
    totals, held = counts(table, [table.rows, split.test])
    assert (np.abs(held - settings.test_size * totals)[totals > 2] <= 0.5 + 1e-9).all()
    assert not held[totals <= 2].any()
    by_fold = counts(table, [fold.scored for fold in split.folds])
    assert np.ptp(by_fold, axis=0).max() <= 1
    assert np.ptp(by_fold.sum(axis=1)) <= 1


@pytest.mark.parametrize("seed", range(30))
def test_groups_stay_whole_and_class_shares_hold(seed):
    random = np.random.default_rng(seed)
    groups = random.integers(0, random.choice([150, 900, 4000]), 4000)
    pure = random.choice(3, 4000, p=[0.75, 0.2, 0.05])[groups]
    table = table_of(random.permutation(pure) if seed % 2 else pure, groups)
    split = split_rows(table, SplitSettings(repeats=2), seed)
    assert not any(set(groups[fit]) & set(groups[scored]) for fit, scored in sides(split))
    largest = pd.crosstab(groups, table.labels).max().to_numpy()
    totals, train, test = counts(table, [table.rows, split.train, split.test])
    assert (np.abs(test - totals / 5) <= np.maximum(largest, 0.01 * totals)).all()
    by_fold = counts(table, [fold.scored for fold in split.folds])
    assert (np.abs(by_fold - train / 5) <= np.maximum(largest, 0.01 * totals)).all()
    assert not np.array_equal(split.folds[0].scored, split.folds[5].scored)


def test_tiny_classes_are_spread_and_the_tiniest_are_kept_for_learning():
    table = table_of([0] * 22 + [1] * 5 + [2] * 2 + [3])
    split = split_rows(table, SplitSettings(), 0)
    assert counts(table, [split.test]).tolist() == [[4, 1, 0, 0]]
    assert (counts(table, [fold.scored for fold in split.folds]) > 0).sum(axis=0).tolist() == [5, 4, 2, 1]
    assert ["'2', '3'" in finding.message for finding in split.findings] == [True]


def test_a_large_test_share_leaves_every_class_something_to_learn_from():
    table = table_of([0] * 100 + [1] * 3)
    assert counts(table, [split_rows(table, SplitSettings(test_size=0.9), 0).train]).tolist() == [[10, 1]]


@pytest.mark.parametrize("times", [None, np.arange(60)])
def test_with_no_test_share_every_row_is_for_cross_validation(times):
    split = split_rows(table_of(np.arange(60) % 2, times=times), SplitSettings(test_size=0), 0)
    assert (split.train.tolist(), split.test.tolist(), split.findings) == (list(range(60)), [], ())
    assert sum(len(fold.scored) for fold in split.folds) == (60 if times is None else 50)
    assert split.method.startswith("There are no test rows")


@pytest.mark.parametrize(
    ("hospitals", "share", "tested", "folds"),
    [(3, 0.2, 1, 2), (4, 0.2, 1, 3), (6, 0.2, 2, 4), (6, 0, 0, 5), (3, 0, 0, 3)],
)
def test_few_groups_give_two_test_groups_if_they_can_and_a_fold_each(hospitals, share, tested, folds):
    random = np.random.default_rng(hospitals)
    groups = random.integers(hospitals, size=600)
    split = split_rows(table_of(random.integers(2, size=600), groups), SplitSettings(test_size=share), 0)
    assert (len(set(groups[split.test])), len(split.folds)) == (tested, folds)
    assert not any(set(groups[fit]) & set(groups[scored]) for fit, scored in sides(split))
    assert any("split.test_size=0" in finding.message for finding in split.findings) == bool(share)


def test_the_seed_decides():
    table = table_of(np.arange(100) % 2)
    tests = [split_rows(table, SplitSettings(), seed).test.tolist() for seed in (0, 0, 1)]
    assert tests[0] == tests[1] != tests[2]


def test_given_test_rows_are_the_test_rows():
    split = split_rows(table_of(np.arange(40) % 2, given_test=np.arange(40) >= 30), SplitSettings(), 0)
    assert split.test.tolist() == list(range(30, 40))
    assert max(fold.fit.max() for fold in split.folds) == 29


def test_forward_chaining_by_hand():
    split = split_rows(table_of(np.arange(10) % 2, times=np.arange(10)[::-1]), SplitSettings(folds=3), 0)
    assert split.test.tolist() == [0, 1]
    assert [(fold.fit.tolist(), fold.scored.tolist()) for fold in split.folds] == [
        ([8, 9], [6, 7]),
        ([6, 7, 8, 9], [4, 5]),
        ([4, 5, 6, 7, 8, 9], [2, 3]),
    ]


@pytest.mark.parametrize("seed", range(45))
def test_every_training_row_is_earlier_than_what_it_scores_and_of_another_group(seed):
    random = np.random.default_rng(seed)
    times = random.integers(0, random.choice([9, 40, 10_000]), 600)
    lasting, brief = random.integers(0, 40, 600), np.argsort(np.argsort(times + random.normal(size=600))) // 5
    groups = [np.arange(600), lasting, brief][seed % 3]
    split = split_rows(table_of(random_labels(random, 600), groups, times), SplitSettings(), seed)
    for fit, scored in sides(split):
        assert times[fit].max() < times[scored].min()
        assert not set(groups[fit]) & set(groups[scored])
    scored = np.concatenate([fold.scored for fold in split.folds])
    assert len(set(scored)) == len(scored)
    assert set(scored) <= set(split.train)
    if seed % 3 == 0:
        assert len(split.train) + len(split.test) == 600


@pytest.mark.parametrize(
    "table",
    [
        table_of([0, 0, 0, 1, 1]),
        table_of([0, 1]),
        table_of(np.arange(100) % 2, groups=np.arange(100) // 50),
        table_of(np.arange(100) % 2, times=np.arange(100) // 25),
        table_of(np.arange(100) % 2, times=np.zeros(100)),
    ],
)
def test_too_few_rows_groups_or_times_is_a_clear_error(table):
    with pytest.raises(UserError, match="too few rows"):
        split_rows(table, SplitSettings(), 0)
