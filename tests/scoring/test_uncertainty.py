import numpy as np
import pytest
from scipy import stats

from evenhand.scoring.metrics import Tally
from evenhand.scoring.objective import Objective
from evenhand.scoring.uncertainty import Bootstrap, paired_effect, tied_with_best

OBJECTIVE = Objective("f1_macro", 2.0, 2, None, [])


def guesses(rows, accuracy, seed=0):
    random = np.random.default_rng(seed)
    truth = (random.random(rows) < 0.3).astype(int)
    return truth, np.where(random.random(rows) < accuracy, truth, 1 - truth)


def interval(truth, predicted, groups, name="accuracy", **options):
    bootstrap = Bootstrap(truth, groups, Objective(name, 2.0, 2, None, []), 0)
    ends = bootstrap.intervals(bootstrap.resample(predicted), OBJECTIVE.summarise(truth, predicted), **options)
    return np.array([ends[f"{name}_low"], ends[f"{name}_high"]])


@pytest.mark.parametrize("rows", [300, 20_000])
def test_accuracy_gets_the_binomial_interval(rows):
    truth, predicted = guesses(rows, 0.8)
    exact = stats.binomtest(int((truth == predicted).sum()), rows).proportion_ci(method="wilson")
    assert interval(truth, predicted, np.arange(rows)) == pytest.approx(exact, abs=0.1 * (exact.high - exact.low))


def test_copies_within_a_group_do_not_narrow_the_interval():
    truth, predicted = guesses(200, 0.8)
    once = np.ptp(interval(truth, predicted, np.arange(200)))
    copied = np.ptp(interval(*(np.tile(part, 10) for part in (truth, predicted, np.arange(200)))))
    assert copied == pytest.approx(once, rel=0.1)


def test_the_spread_of_choices_adds_in_quadrature():
    case = *guesses(2000, 0.7), np.arange(2000)
    choices = Tally.of(np.array([[[68, 32], [0, 0]], [[72, 28], [0, 0]]]))  # accuracies with a deviation of 0.0283
    expected = 2 * np.hypot(1.5 * np.ptp(interval(*case)) / 2, 1.96 * 0.0283)
    assert np.ptp(interval(*case, widening=1.5, choices=choices)) == pytest.approx(expected, rel=0.01)


def test_three_hits_out_of_three_is_not_certainty():
    truth = np.array([0] * 100 + [1] * 3)
    low, high = interval(truth, truth, np.arange(103), "f1_macro")
    assert low < 0.9 and high == 1


def test_chance_is_what_guessing_gets_and_is_rarely_beaten_by_it():
    outcomes = []
    for seed in range(100):
        truth, predicted = guesses(200, 1, seed)[0], guesses(200, 1, seed + 1000)[0]
        outcomes.append(Bootstrap(truth, np.arange(200), OBJECTIVE, seed).against_chance(predicted))
    chance, p_values = np.array(outcomes).T
    assert chance.mean() == pytest.approx(0.5, abs=0.01)  # the majority baseline gets 0.41
    assert (p_values <= 0.05).mean() <= 0.08


def test_skill_beats_chance_and_a_constant_does_not():
    truth, predicted = guesses(200, 0.75)
    bootstrap = Bootstrap(truth, np.arange(200), OBJECTIVE, 0)
    assert bootstrap.against_chance(predicted)[1] < 0.01
    assert bootstrap.against_chance(0 * predicted)[1] == 1


def test_ties_are_judged_on_paired_differences():
    random = np.random.default_rng(0)
    shared, own = random.normal(0, 0.05, 1000), random.normal(0, 1, (4, 1000))
    merits = np.array([0.80, 0.79, 0.79, 0.60])
    resampled = merits[:, None] + shared + own * np.array([[0], [0.001], [0.02], [0.02]])
    assert tied_with_best(merits, resampled).tolist() == [True, False, True, False]


def test_effect_interval_of_normal_changes():
    effect = paired_effect(0.1, stats.norm(0.1, 0.01).ppf(np.linspace(0.0005, 0.9995, 1000)))
    assert effect == pytest.approx({"effect": 0.1, "effect_low": 0.0804, "effect_high": 0.1196}, abs=2e-4)


def test_a_gain_of_one_row_is_not_clear():
    truth, predicted = guesses(200, 0.8)
    mended = predicted.copy()
    mended[np.argmax(truth != predicted)] ^= 1
    bootstrap = Bootstrap(truth, np.arange(200), OBJECTIVE, 0)
    changes = bootstrap.resample(mended).accuracy - bootstrap.resample(predicted).accuracy
    assert paired_effect(1 / 200, changes)["effect_low"] < 0
