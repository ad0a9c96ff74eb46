import numpy as np
import pytest
from imblearn.metrics import geometric_mean_score
from sklearn import metrics as reference

from evenhand.errors import UserError
from evenhand.scoring.costs import cost_matrix
from evenhand.scoring.metrics import by_class, confusion, summarise
from evenhand.scoring.ranking import calibration_error, score_quality
from evenhand.settings import Cost

pytestmark = pytest.mark.filterwarnings("ignore")


def generated(seed):
    """Skewed labels with every class present, and coarse scores with many ties."""
    random = np.random.default_rng(seed)
    classes = 2 + seed % 5
    truth = np.r_[np.arange(classes), random.choice(classes, 80, p=random.dirichlet(np.ones(classes) / 2))]
    scores = random.integers(0, 5, (len(truth), classes)) + np.eye(classes)[truth] * (seed % 3) + 1e-9
    return classes, truth, (scores / scores.sum(axis=1, keepdims=True)).astype(np.float32)


@pytest.mark.parametrize("seed", range(30))
def test_decision_metrics_equal_the_libraries(seed):
    classes, truth, scores = generated(seed)
    predicted = scores.argmax(axis=1) * (seed % 7 > 0)  # sometimes always the first class
    matrix = confusion(truth, predicted, classes)
    expected = {
        "accuracy": reference.accuracy_score(truth, predicted),
        "error_rate": reference.zero_one_loss(truth, predicted),
        "balanced_accuracy": reference.balanced_accuracy_score(truth, predicted),
        "g_mean": geometric_mean_score(truth, predicted),
        "mcc": reference.matthews_corrcoef(truth, predicted),
    }
    for average in ("macro", "weighted", "micro"):
        scores = reference.precision_recall_fscore_support(truth, predicted, average=average)
        expected |= dict(zip((f"precision_{average}", f"recall_{average}", f"f1_{average}"), scores, strict=False))
        expected[f"fbeta_{average}"] = reference.fbeta_score(truth, predicted, beta=0.5, average=average)
    assert summarise(matrix, beta=0.5) == pytest.approx(expected)
    assert (matrix == reference.confusion_matrix(truth, predicted)).all()
    each = by_class(matrix, beta=0.5)
    ours = [each[name] for name in ("precision", "recall", "f1", "support")]
    np.testing.assert_allclose(ours, reference.precision_recall_fscore_support(truth, predicted))
    np.testing.assert_allclose(each["fbeta"], reference.fbeta_score(truth, predicted, beta=0.5, average=None))


@pytest.mark.parametrize("seed", range(30))
def test_score_metrics_equal_the_libraries(seed):
    classes, truth, scores = generated(seed)
    expected = {"cross_entropy": reference.log_loss(truth, scores), "brier": reference.brier_score_loss(truth, scores)}
    for average in ("macro", "weighted"):
        indicator = np.eye(classes)[truth]
        expected[f"roc_auc_{average}"] = reference.roc_auc_score(indicator, scores, average=average)
        expected[f"average_precision_{average}"] = reference.average_precision_score(indicator, scores, average=average)
    assert score_quality(scores, "probability", truth) == pytest.approx(expected, rel=1e-5)
    margins = 4 * scores - 2
    hinge = reference.hinge_loss(truth, margins[:, 1] if classes == 2 else margins)
    assert score_quality(margins, "margin", truth)["hinge_loss"] == pytest.approx(hinge, rel=1e-5)


def test_votes_have_neither_loss():
    _, truth, scores = generated(1)
    assert not {"hinge_loss", "cross_entropy"} & score_quality(scores, "vote", truth).keys()


def test_a_class_with_no_rows_is_left_out_of_macro_averages_even_if_predicted():
    assert summarise(np.array([[3, 0, 1], [0, 2, 0], [0, 0, 0]]))["f1_macro"] == pytest.approx((6 / 7 + 1) / 2)


def test_calibration_error_by_hand():
    probabilities = np.array([[0.95, 0.05]] * 2 + [[0.35, 0.65]] * 2)
    assert calibration_error(probabilities, np.array([0, 0, 0, 1])) == pytest.approx((0.05 + 0.15) / 2)


def test_cost_is_the_mean_a_row():
    costs = cost_matrix([Cost(truth="bad", predicted="good", cost=5)], ["bad", "good"])
    assert summarise(np.array([[1, 2], [3, 4]]), costs=costs)["cost"] == pytest.approx((2 * 5 + 3) / 10)


def test_costs_must_name_classes_and_agree():
    with pytest.raises(UserError, match="Did you mean 'bad'"):
        cost_matrix([Cost(truth="Bad", predicted="good", cost=5)], ["bad", "good"])
    with pytest.raises(UserError, match="two costs"):
        cost_matrix([Cost(truth="a", predicted="b", cost=cost) for cost in (2, 3)], ["a", "b"])
