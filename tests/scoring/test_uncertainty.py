import numpy as np
import pytest
from scipy import stats
from scipy.special import expit
from sklearn import metrics

from evenhand.champion.verdict import measure
from evenhand.scoring.chance import against_chance
from evenhand.scoring.objective import Objective
from evenhand.scoring.predictions import Predictions
from evenhand.scoring.ranking import SCORE_METRICS, class_areas, influence, score_by
from evenhand.scoring.uncertainty import Bootstrap

OBJECTIVE = Objective("f1_macro", 2.0, 2, None, [])


def guesses(rows, accuracy, seed=0):
    random = np.random.default_rng(seed)
    truth = (random.random(rows) < 0.3).astype(int)
    return truth, np.where(random.random(rows) < accuracy, truth, 1 - truth)


def answers(truth, predicted, groups=None, probabilities=None, **more):
    rows = np.arange(len(truth))
    probabilities = np.eye(truth.max() + 1)[predicted] if probabilities is None else probabilities
    return Predictions(rows, truth, rows if groups is None else groups, probabilities, predicted, **more)


def interval(rows, name="accuracy", like=None):
    scores = measure(rows, Objective(name, 2.0, 2, None, []), 0, like)
    return np.array([scores[f"{name}_low"], scores[f"{name}_high"]])


def chance(rows, seed=0, metric="f1_macro"):
    objective = Objective(metric, 2.0, rows.probabilities.shape[1], None, [])
    return against_chance(rows, Bootstrap(rows.truth, rows.groups, objective, seed, weights=rows.weights))


@pytest.mark.parametrize("rows", [300, 20_000])
def test_accuracy_gets_the_binomial_interval(rows):
    truth, predicted = guesses(rows, 0.8)
    exact = stats.binomtest(int((truth == predicted).sum()), rows).proportion_ci(method="wilson")
    assert interval(answers(truth, predicted)) == pytest.approx(exact, abs=0.1 * (exact.high - exact.low))


def test_copies_within_a_group_do_not_narrow_the_interval():
    truth, predicted = guesses(200, 0.8)
    copied = answers(*(np.tile(part, 10) for part in (truth, predicted, np.arange(200))))
    assert np.ptp(interval(copied)) == pytest.approx(np.ptp(interval(answers(truth, predicted))), rel=0.1)


def hospitals(count, seed):
    """Each has an accuracy of its own, 0.75 on average."""
    accuracies = np.random.default_rng([seed, count]).beta(15, 5, count)
    return answers(*guesses(200 * count, accuracies.repeat(200), seed), np.arange(count).repeat(200))


def test_a_few_groups_get_students_interval():
    rows = hospitals(6, seed=0)
    exact = stats.ttest_1samp((rows.truth == rows.predicted).reshape(6, -1).mean(axis=1), 0).confidence_interval()
    assert np.ptp(interval(rows)) == pytest.approx(np.ptp(exact), rel=0.1)


@pytest.mark.parametrize("groups", [1, 2, 4, 10])
def test_the_interval_of_a_few_test_groups_covers(groups):
    ends = np.array([interval(hospitals(groups, seed), like=hospitals(5, 1000 + seed)) for seed in range(60)])
    assert np.mean((ends[:, 0] < 0.75) & (ends[:, 1] > 0.75)) >= 0.88 and np.median(np.diff(ends)) < 0.6 / groups**0.5


def test_one_group_alone_tells_nothing_of_others():
    assert interval(hospitals(1, seed=0)).tolist() == [0, 1]


@pytest.mark.parametrize("metric", ["f1_macro", "roc_auc_macro", "average_precision_macro"])
def test_three_hits_out_of_three_is_not_certainty(metric):
    truth = np.array([0] * 100 + [1] * 3)
    low, high = interval(answers(truth, truth), metric)
    assert low < 0.9 and high == 1


def test_no_false_alarm_among_enriched_rows_is_not_certainty():
    truth = np.repeat([0, 1], 200)
    rows = answers(truth, truth, weights=np.repeat([1.998, 0.002], 200))
    # Three false alarms in 200 cannot be ruled out, and at these shares they would be fifteen for every hit.
    assert interval(rows, "f1_macro")[0] < 0.75 and rows.proportion(truth == 1, among=rows.predicted == 1).low < 0.1


def test_chance_is_what_guessing_gets_and_is_rarely_beaten_by_it():
    cases = [answers(guesses(200, 1, seed)[0], guesses(200, 1, seed + 1000)[0]) for seed in range(100)]
    scores, p_values = np.array([chance(rows, seed) for seed, rows in enumerate(cases)]).T
    assert scores.mean() == pytest.approx(0.5, abs=0.01)  # the majority baseline gets 0.41
    assert (p_values <= 0.05).mean() <= 0.08


def test_skill_beats_chance_and_a_constant_does_not():
    truth, predicted = guesses(200, 0.75)
    assert chance(answers(truth, predicted))[1] < 0.01
    assert chance(answers(truth, 0 * predicted))[1] == 1


def test_chance_among_more_classes_than_a_table_of_them_is_worth():
    truth = np.arange(600) % 200
    score, p_value = chance(answers(truth, truth), metric="accuracy")
    assert score == pytest.approx(1 / 200, rel=0.1) and p_value < 0.01


def scored(rows, slope, seed):
    """Calibrated probabilities of two classes."""
    random = np.random.default_rng(seed)
    positive = expit(slope * random.normal(size=rows) - 2)
    truth = (random.random(rows) < positive).astype(int)
    return answers(truth, (positive > 0.5).astype(int), probabilities=np.column_stack([1 - positive, positive]))


@pytest.mark.parametrize("metric", SCORE_METRICS)
def test_a_metric_of_scores_has_the_spread_of_fresh_samples_and_a_test_of_chance(metric):
    fresh = [score_by(metric, rows.probabilities, rows.truth) for rows in (scored(2000, 1, at) for at in range(200))]
    assert np.ptp(interval(scored(2000, 1, 0), metric)) == pytest.approx(2 * 1.96 * np.std(fresh), rel=0.2)
    skilled, blind = scored(2000, 1, 0), scored(2000, 1e-3, 0)
    assert chance(skilled, metric=metric)[1] < 0.01 < 0.05 < chance(blind, metric=metric)[1]
    assert chance(blind, metric=metric)[0] == pytest.approx(
        score_by(metric, blind.probabilities, blind.truth), abs=0.04
    )


@pytest.mark.parametrize("seed", range(5))
def test_weighted_areas_and_influences_agree_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    truth, weights = np.arange(60) % 3, random.uniform(0.2, 5, 60)
    scores = random.integers(1, 5, (60, 3))  # with many ties
    scores, marks = scores / scores.sum(axis=1, keepdims=True), np.eye(3)[truth]
    references = {
        "roc_auc_macro": lambda **given: metrics.roc_auc_score(marks, scores, **given),
        "average_precision_macro": lambda **given: metrics.average_precision_score(marks, scores, **given),
        "cross_entropy": lambda **given: metrics.log_loss(truth, scores, **given),
        "brier": lambda **given: metrics.brier_score_loss(truth, scores, **given),
    }
    for name, values in class_areas(scores, truth, weights).items():
        assert values == pytest.approx(references[f"{name}_macro"](sample_weight=weights, average=None))
    nudge = random.normal(0, 1e-6, 60)
    for name, reference in references.items():
        before, after = (reference(sample_weight=weights * (1 + step)) for step in (0, nudge))
        assert score_by(name, scores, truth, weights) == pytest.approx(before)
        assert influence(name, scores, truth, weights) @ nudge == pytest.approx(after - before, rel=1e-3, abs=1e-13)


@pytest.mark.parametrize(("hits", "rows"), [(1, 1), (4, 7), (0, 20), (90, 100)])
def test_a_proportion_of_independent_rows_gets_wilsons_interval(hits, rows):
    truth = np.arange(5000) % 2
    found = answers(truth, truth).proportion(np.arange(5000) < hits, among=np.arange(5000) < rows)
    exact = stats.binomtest(hits, rows).proportion_ci(method="wilson")
    assert (found.hits, found.rows) == (hits, rows) and (found.low, found.high) == pytest.approx(exact, abs=1e-3)


def test_a_proportion_counts_a_repeated_or_copied_row_once():
    truth, predicted = guesses(400, 0.8)
    once = answers(truth, predicted).proportion(truth == predicted)
    for repeats in (1, 3):
        rows = answers(*(np.tile(part, 3) for part in (truth, predicted, np.arange(400))), repeats=repeats)
        found = rows.proportion(rows.truth == rows.predicted)
        assert (found.low, found.high, found.rows) == pytest.approx((once.low, once.high, 1200 / repeats), abs=1e-3)
