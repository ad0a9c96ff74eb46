import numpy as np
import pytest
from imblearn.metrics import geometric_mean_score
from scipy.special import softmax
from sklearn import metrics

from evenhand.deciding import calibration
from evenhand.deciding.calibration import calibrate
from evenhand.deciding.rules import Known, Rule, best_rule, meeting_requirements
from evenhand.scoring.objective import Objective
from evenhand.settings import Requirement

SCORERS = {
    "f1_macro": lambda truth, predicted: metrics.f1_score(truth, predicted, average="macro"),
    "f1_weighted": lambda truth, predicted: metrics.f1_score(truth, predicted, average="weighted"),
    "fbeta_macro": lambda truth, predicted: metrics.fbeta_score(truth, predicted, beta=2, average="macro"),
    "balanced_accuracy": metrics.balanced_accuracy_score,
    "g_mean": lambda truth, predicted: geometric_mean_score(truth, predicted.astype(int)),
    "mcc": metrics.matthews_corrcoef,
}


def world(offsets, rows=6000, seed=0):
    """True probabilities, a row a class, and labels drawn from them."""
    random = np.random.default_rng(seed)
    probabilities = softmax(random.normal(size=(len(offsets), rows)) + np.array(offsets)[:, None], axis=0)
    return probabilities, (random.random(rows) > probabilities.cumsum(axis=0)).sum(axis=0)


def tuned(probabilities, truth, metric="f1_macro", costs=None, requirements=()):
    objective = Objective(metric, 2.0, len(probabilities), costs, list(requirements))
    known = Known(probabilities, truth, np.ones(len(truth)))
    return meeting_requirements(best_rule(known, objective), known, objective)


@pytest.mark.parametrize("metric", SCORERS)
def test_the_rule_matches_a_search_over_thresholds(metric):
    rule, (probabilities, truth) = tuned(*world([0, -3]), metric), world([0, -3], 20_000, seed=1)
    searched = max(SCORERS[metric](truth, probabilities[1] > bar) for bar in np.geomspace(0.03, 0.7, 16))
    assert SCORERS[metric](truth, rule.decide(probabilities)) > searched - 0.01


@pytest.mark.parametrize("metric", SCORERS)
def test_the_rule_beats_argmax_on_fresh_rows_of_many_classes(metric):
    rule, (probabilities, truth) = tuned(*world([0, -2, -3, -4]), metric), world([0, -2, -3, -4], 20_000, seed=1)
    assert SCORERS[metric](truth, rule.decide(probabilities)) > SCORERS[metric](truth, probabilities.argmax(axis=0))


def test_a_class_absent_from_the_tuning_rows_stays_neutral():
    probabilities, truth = world([0, -2, -3])
    present = truth < 2
    gains = tuned(probabilities[:, present], truth[present]).gains
    assert gains[:, 2] == pytest.approx([0, 0, 1]) and gains[:, 0] == pytest.approx([1, 0, 0]) and gains[1, 1] > 2
    assert calibrate(np.log(probabilities[:, present]), truth[present], np.ones(present.sum())).offsets[2] == 0


def test_costs_give_the_class_of_least_expected_cost():
    rule = tuned(*world([0, -1]), costs=np.array([[0, 1], [5, 0]]))
    assert rule.decide(np.array([[0.84, 0.83], [0.16, 0.17]])).tolist() == [0, 1]  # the bar is 1 / 6


@pytest.mark.parametrize(("measure", "minimum"), [("recall", 0.9), ("precision", 0.6)])
def test_a_requirement_is_met_with_little_to_spare(measure, minimum):
    probabilities, truth = world([0, -1, -2])
    wish = (2, Requirement(label="c", **{measure: minimum}))
    rules = tuned(probabilities, truth), tuned(probabilities, truth, requirements=[wish])
    free, bound = (getattr(metrics, f"{measure}_score")(truth == 2, rule.decide(probabilities) == 2) for rule in rules)
    assert free < minimum <= bound < minimum + 0.08


def test_a_requirement_that_already_holds_changes_nothing():
    case, wish = world([0, -1]), (1, Requirement(label="b", recall=0.1))
    assert np.array_equal(tuned(*case, requirements=[wish]).gains, tuned(*case).gains)


def test_calibration_undoes_a_shifted_prior_and_overconfidence():
    probabilities, truth = world([0, -2, -4], 20_000)
    distorted = 3 * np.log(probabilities) + np.array([[0], [6], [12]])
    restored = calibrate(distorted, truth, np.ones(len(truth))).apply(distorted)
    assert np.abs(restored - probabilities).mean() < 0.005
    assert restored.mean(axis=1) == pytest.approx(np.bincount(truth) / len(truth), rel=0.02)


def test_probabilities_that_say_nothing_give_the_commonest_class():
    truth = np.repeat([0, 1, 2], [700, 200, 100])
    constant = np.tile([[0.7], [0.2], [0.1]], 1000)
    assert set(tuned(constant, truth).decide(constant)) == {0}


@pytest.mark.parametrize("metric", ["roc_auc_macro", "average_precision_macro", "cross_entropy", "brier"])
def test_a_metric_of_scores_gets_the_rule_of_macro_f1(metric):
    case = world([0, -2, -3])
    assert np.array_equal(tuned(*case, metric).gains, tuned(*case).gains)


def test_g_mean_finds_a_class_that_the_likeliest_class_never_is():
    probabilities, truth = world([0, -1, -7], 30_000)
    assert not ((probabilities.argmax(axis=0) == 2) & (truth == 2)).any()
    assert SCORERS["g_mean"](truth, tuned(probabilities, truth, "g_mean").decide(probabilities)) > 0.55


@pytest.mark.parametrize("rate", [0.01, 0.05, 0.6])
def test_a_budget_goes_to_the_likeliest_rows(rate):
    probabilities, truth = world([0, -1, -2])
    named = (
        tuned(probabilities, truth, requirements=[(2, Requirement(label="c", rate=rate))]).decide(probabilities) == 2
    )
    assert named.mean() == pytest.approx(rate)
    assert probabilities[2, named].min() > probabilities[2, ~named].max() - 1e-3


def test_two_budgets_and_a_recall_hold_together():
    probabilities, truth = world([0, -1, -2, -2])
    wishes = {1: {"recall": 0.5}, 2: {"rate": 0.1}, 3: {"rate": 0.05}}
    required = [(label, Requirement(label="x", **wish)) for label, wish in wishes.items()]
    predicted = tuned(probabilities, truth, requirements=required).decide(probabilities)
    assert np.bincount(predicted)[2:] / len(truth) == pytest.approx([0.1, 0.05], rel=0.02)
    assert (predicted[truth == 1] == 1).mean() >= 0.5


@pytest.mark.parametrize("seed", range(5))
def test_any_gains_are_applied_as_a_matrix_product(seed):
    probabilities, gains = world([0, -1, -2, 0], 50, seed)[0], np.random.default_rng(seed).integers(-2, 3, (4, 4))
    assert Rule(gains).expected_gains(probabilities) == pytest.approx(gains.T @ probabilities)


def test_calibration_of_many_classes_ends_where_the_exact_one_does(monkeypatch):
    probabilities, truth = world(np.linspace(0, -2, 120), 3000)
    distorted = softmax(3 * np.log(probabilities) + np.linspace(0, 6, 120)[:, None], axis=0).T

    def calibrated():
        logits = calibration.evidence(distorted, "probability")
        return calibrate(logits, truth, np.ones(len(truth))).apply(logits)

    quick = calibrated()
    monkeypatch.setattr(calibration, "MANY_CLASSES", 1000)
    assert quick == pytest.approx(calibrated(), abs=2e-3)


def test_hundreds_of_small_classes_do_not_each_get_an_offset_from_their_luck():
    random, truth = np.random.default_rng(0), np.repeat(np.arange(400), 6)
    centres = random.normal(size=(400, 12))
    rows = centres[truth] + random.normal(0, 0.6, (len(truth), 12))
    exact = -((rows[:, None] - centres) ** 2).sum(axis=2).T / (2 * 0.6**2)  # so every offset should be zero
    assert calibrate(exact, truth, np.ones(len(truth))).offsets.std() < 0.35
