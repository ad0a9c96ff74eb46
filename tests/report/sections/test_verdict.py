import pytest

from evenhand.report.sections import verdict

# F1 of big: 2*76/(80+86); of mid: 2*10/(20+14).
MATRIX = [[76, 4], [10, 10]]


def said(points):
    return " ".join(f"{claim} {detail}" for claim, detail in points)


def test_a_sound_result_has_no_doubts_and_names_its_weakest_class(by_hand):
    summary = verdict.summarise(by_hand(MATRIX))
    assert summary["doubts"] == []
    assert summary["table"].endswith("from “big” with 80% of the rows down to “mid” with 20%.")
    assert summary["points"][0].claim == "Only tree + none was scored on every fold."
    assert summary["points"][1] == (
        "The weakest class is “mid”, with an F1 of 0.588.",
        "The champion finds 50% of its 20 held-out rows, and is right 71% of the times it names it.",
    )


def test_the_simplest_tie_is_the_plainest_family_and_then_has_no_remedy(by_hand):
    cells = [
        {"name": "xgboost + none", "family": "boosting", "tied_with_best": True, "f1_macro": 0.9},
        {"name": "mine + none", "family": "custom", "tied_with_best": True},
        {"name": "tree + smote", "tied_with_best": True},
        {"name": "tree + none", "tied_with_best": True, "f1_macro": 0.88},
        {"name": "softmax + none", "family": "softmax"},
    ]
    point = verdict.summarise(by_hand(MATRIX, cells))["points"][0]
    assert point.claim == "The simplest cell that ties with the best is tree + none."
    assert point.detail.startswith("Its macro F1 is 0.880, against 0.900 for xgboost + none")


def test_with_costs_the_best_constant_answer_can_be_the_rare_class(by_hand):
    assert verdict.best_constant(by_hand(MATRIX)) == ("big", pytest.approx(160 / 180 / 2))
    costs = [{"truth": "mid", "predicted": "big", "cost": 10}]
    losing = by_hand(
        MATRIX,
        [{"name": "tree + none", "tied_with_best": True, "cost": 1.04}],
        scores={"cost": 1.04},
        metric="cost",
        costs=costs,
    )
    assert verdict.best_constant(losing) == ("mid", pytest.approx(0.8))
    assert verdict.summarise(losing)["doubts"] == [
        ("Always answering “mid” does at least as well.", "It scores 0.800.")
    ]


def test_doubts_cover_chance_small_classes_absent_classes_and_failures(by_hand):
    results = by_hand(
        [[70, 5, 5], [5, 10, 0], [3, 0, 0]],
        [
            {"name": "tree + none", "tied_with_best": True},
            {"name": "knn + none", "status": "failed", "finished": False},
        ],
        scores={"chance_p_value": 0.4},
        test=[[20, 0, 0], [1, 4, 0], [0, 0, 0]],
    )
    summary = verdict.summarise(results)
    assert [doubt.claim for doubt in summary["doubts"]] == [
        "The champion does not beat chance.",
        "Too few held-out rows to measure “rare” (3).",
        "No test rows for “rare”.",
        "1 cell failed.",
    ]
    assert summary["points"][1].detail == "It has 3 held-out rows, and the champion finds none."


def test_a_test_interval_apart_from_the_expected_one_is_a_doubt(by_hand):
    summary = verdict.summarise(by_hand(MATRIX, test_scores={"f1_macro_low": 0.2, "f1_macro_high": 0.39}))
    assert "0.200 to 0.390, does not overlap" in said(summary["points"])
    assert summary["doubts"][0].claim == "The test rows disagree with the expected score."


@pytest.mark.parametrize(("met", "outcome"), [(True, "is met"), (False, "is not met"), (None, "could not be tested")])
def test_requirements(by_hand, met, outcome):
    wish = {"label": "mid", "measure": "recall", "minimum": 0.9, "expected": 0.91, "test": 0.9, "met": met}
    summary = verdict.summarise(by_hand(MATRIX, verdict={"requirements": [wish]}))
    assert summary["points"][-1].claim == f"The required recall of 0.9 for “mid” {outcome}."
    assert bool(summary["doubts"]) == (met is False)
