from types import SimpleNamespace

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from evenhand.comparing.grid import Cell
from evenhand.comparing.heldout import HeldOut, resampled_units
from evenhand.comparing.scorer import Scorer
from evenhand.learning.rows import first_of_each_class
from evenhand.scoring.objective import Objective


def effect_of_another_seed(seed, rows=1500):
    """A tree on undersampled rows, against itself under another seed."""
    random, fold = np.random.default_rng(seed), np.arange(rows) % 5
    truth = (np.arange(rows) < 75).astype(int)
    features, scores = random.normal(size=(rows, 3)) + truth[:, None], {}
    for name in "ab":
        scores["tree", name] = np.empty((rows, 2))
        for number in range(5):
            kept = np.flatnonzero(fold != number)[first_of_each_class(truth[fold != number], 60, random)]
            tree = DecisionTreeClassifier(random_state=0).fit(features[kept], truth[kept])
            scores["tree", name][fold == number] = tree.predict_proba(features[fold == number])
    held_out = HeldOut(np.arange(rows), truth, np.arange(rows) // 5, 0 * fold, fold, [(0, k) for k in range(5)], False)
    scorer = Scorer(SimpleNamespace(scores=scores), held_out, Objective("accuracy", 2.0, 2, None, []), seed)
    first, second = (scorer.score(Cell("tree", name, "tree", "probability", ["tree"], name)) for name in "ab")
    gap = first.draws["accuracy"] - second.draws["accuracy"]
    return abs(gap.value) > 1.96 * gap.resampled.std(), abs(gap.value) > 1.96 * scorer.judge.error(gap)


def test_a_samplers_luck_is_not_taken_for_an_effect():
    by_rows_alone, called = np.mean([effect_of_another_seed(seed) for seed in range(40)], axis=0)
    assert by_rows_alone > 0.2 and called <= 0.1


def test_in_time_order_whole_stretches_of_whole_groups_are_resampled():
    times = np.random.default_rng(0).permutation(1000)
    units = resampled_units(SimpleNamespace(times=times, groups=(times // 2 * 7) % 503))
    assert (units == times // 100).all()
