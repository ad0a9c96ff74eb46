import numpy as np
import pytest
from sklearn.metrics import precision_recall_fscore_support

from evenhand.report.sections import averages

# Recalls are 0.9, 0.6 and 0.2: 0.567 macro, and 82 of 100 rows weighted.
MATRIX = [[72, 8, 0], [6, 9, 0], [4, 0, 1]]


def test_the_gap_and_the_baseline_by_hand(by_hand):
    recall = averages.summarise(by_hand(MATRIX)).measures["recall"]
    assert recall.gap == (
        "On held-out rows the champion's recall is 0.820 weighted and 0.567 macro.",
        "The gap of 0.253 opens because smaller classes tend to score worse. "
        "The macro average is held down most by “rare” (0.200) and “mid” (0.600).",
    )
    assert recall.baseline == (
        "The majority baseline scores 0.800 weighted and 0.333 macro.",
        "It always answers “big”, and is right on 80% of the rows.",
    )
    assert recall.rankings is None


def test_a_weak_large_class_is_blamed_when_macro_is_the_higher(by_hand):
    detail = averages.summarise(by_hand([[40, 40], [0, 20]])).measures["recall"].gap.detail
    assert detail.endswith(
        "larger classes tend to score worse. The weighted average is held down most by “big” (0.500)."
    )


@pytest.mark.parametrize("seed", range(5))
def test_the_parts_add_up_to_the_gap_that_scikit_learn_finds(by_hand, seed):
    random = np.random.default_rng(seed)
    truth, predicted = random.choice(3, (2, 200), p=[0.7, 0.2, 0.1])
    measures = averages.summarise(
        by_hand(np.bincount(3 * truth + predicted, minlength=9).reshape(3, 3).tolist())
    ).measures
    weighted, macro = (
        precision_recall_fscore_support(truth, predicted, average=name) for name in ("weighted", "macro")
    )
    for at, measure in enumerate(("precision", "recall", "f1")):
        assert sum(row["part"] for row in measures[measure].classes) == pytest.approx(weighted[at] - macro[at])


def test_rankings_leave_out_the_baseline_and_cells_that_lost_a_race(by_hand):
    cells = [
        {"name": "tree + smote", "f1_macro": 0.8, "f1_weighted": 0.90},
        {"name": "tree + none", "f1_macro": 0.7, "f1_weighted": 0.95},
        {"name": "knn + none", "f1_macro": 0.6, "f1_weighted": 0.92},
        {"name": "majority + none", "family": "baseline", "f1_macro": 0.3, "f1_weighted": 0.99},
        {"name": "mlp + none", "finished": False, "f1_macro": 0.99, "f1_weighted": 0.99},
    ]
    f1 = averages.summarise(by_hand(MATRIX, cells)).measures["f1"]
    assert f1.rankings.detail == (
        "Macro picks tree + smote, which is number 3 by weighted. Weighted picks tree + none, number 2 by macro. "
        "They put 2 of 3 pairs of candidates in opposite order."
    )
    assert [cell["cell"] for cell in f1.moves] == ["tree + smote", "tree + none", "knn + none"]


def test_the_advice_prices_the_loss_of_the_smallest_class(by_hand):
    # Without mid, big's F1 is 160/180: half of that is the macro average, and four fifths the weighted.
    advice = averages.summarise(by_hand([[80, 0], [0, 20]])).advice
    assert advice[0].detail.endswith("macro F1 would go from 1.000 to 0.444, and weighted F1 from 1.000 to 0.711.")
