import numpy as np
import pytest
from scipy import stats

from evenhand.scoring.contrasts import Draws, Judge

NORMAL = stats.norm.ppf(np.linspace(0.0005, 0.9995, 1000))


def gap(by_fold, by_rows):
    """A difference with these values in its folds, and this standard error from its rows."""
    by_fold = np.array(by_fold, float)
    return Draws(by_fold.mean(), by_fold.mean() + by_rows * NORMAL, (by_fold.sum() - by_fold) / (len(by_fold) - 1))


def test_where_folds_agree_the_rows_set_the_interval():
    effect = Judge().effect(gap([0.1] * 5, 0.01))
    assert effect == pytest.approx({"effect": 0.1, "effect_low": 0.0804, "effect_high": 0.1196}, abs=2e-4)


def test_where_folds_disagree_the_interval_is_that_of_a_paired_t_test():
    by_fold = [0.15, -0.02, 0.08, 0.01, 0.11]
    effect = Judge().effect(gap(by_fold, 0.01))
    exact = stats.ttest_1samp(by_fold, 0).confidence_interval()
    assert (effect["effect_low"], effect["effect_high"]) == pytest.approx(exact)


@pytest.mark.parametrize(("folds", "repeats"), [(2, 1), (3, 1), (5, 1), (10, 1), (2, 5)])
@pytest.mark.parametrize("luck", [0, 1, 2])
def test_equal_procedures_are_rarely_called_different(folds, repeats, luck):
    random, fits = np.random.default_rng(0), folds * repeats
    of_rows = random.normal(0, folds**0.5, (1000, folds))  # a standard error of 1, which every repeat shares
    cases = np.tile(of_rows, repeats) + random.normal(0, luck * folds**0.5, (1000, fits))
    effects = [Judge(repeats=repeats).effect(gap(by_fold, 1)) for by_fold in cases]
    assert np.mean([effect["effect_low"] * effect["effect_high"] > 0 for effect in effects]) <= 0.07


@pytest.mark.parametrize("sign", [1, -1])
def test_ties_are_judged_on_paired_differences(sign):
    random = np.random.default_rng(0)
    shared, steady, lucky = random.normal(0, 0.05, 1000), np.zeros(5), np.array([0.01, -0.01, 0, 0.005, -0.005])
    cases = [(0.8, 0, steady), (0.79, 0.001, steady), (0.79, 0.02, steady), (0.6, 0.02, steady), (0.79, 0.001, lucky)]
    cells = [Draws(sign * value, shared + random.normal(0, own, 1000), by_fold) for value, own, by_fold in cases]
    assert Judge().tied_with_best(cells, sign) == [True, False, True, False, True]
