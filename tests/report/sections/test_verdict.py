from pathlib import Path

import pytest

from evenhand.champion.promises import REVIEW_ALL, Outcome, Price, Review
from evenhand.comparing.grid import Cell
from evenhand.report.sections import verdict
from evenhand.report.sections.doubts import best_constant
from evenhand.scoring.proportions import Proportion
from evenhand.settings import Execution

# F1 of big: 2*76/(80+86); of mid: 2*10/(20+14).
MATRIX = [[76, 4], [10, 10]]
BEST = {"f1_macro": 0.9, "f1_macro_low": 0.85, "f1_macro_high": 0.95}
CELLS = [
    {"name": "xgboost + none", "family": "boosting", "tied_with_best": True, **BEST},
    {"name": "mine + none", "family": "custom", "tied_with_best": True},
    {"name": "tree + smote", "tied_with_best": True},
    {"name": "tree + none", "tied_with_best": True, "f1_macro": 0.88},
    {"name": "softmax + none", "family": "softmax"},
]


def members(*names):
    cells = [Cell(*name.split("+"), "boosting", "probability", [], "none") for name in names]
    return [(cell, 1 / len(cells)) for cell in cells]


def around(value):
    return Proportion(value, value - 0.05, value + 0.05, round(100 * value), 100)


def test_a_sound_result_has_no_doubts_and_names_its_weakest_class(by_hand):
    said = verdict.summarise(by_hand(MATRIX))
    assert said.doubts == []
    assert said.table.endswith("from “big” with 80% of the rows down to “mid” with 20%.")
    assert said.use == ("Use tree.", "It is the only model that was scored in full.")
    assert [own.floor for own in said.scores] == pytest.approx([160 / 180 / 2, 160 / 180 * 0.8])
    assert said.points == [
        (
            "The weakest class is “mid”, with an F1 of 0.588.",
            "The model finds 50% of its rows, and takes 50% for “big”. "
            "When it names the class, it is right 71% of the time.",
        )
    ]


@pytest.mark.parametrize(
    ("names", "own", "champion", "use", "why"),
    [
        (["xgboost+none"], 0.9, "auto", "Use xgboost.", "It has the best macro F1 of the 5 candidates"),
        (["tree+smote"], 0.7, "tree+smote", "Use tree with smote.", "You chose it"),
        (["xgboost+none", "tree+none"], 0.92, "auto", "Use the blend of xgboost and tree.", "better than any one"),
        (["tree+none", "tree+smote"], 0.89, "auto", "Use the blend of 2 tree models.", "within the luck"),
        (["tree+none", "tree+smote"], 0.7, "auto", "Use the blend of 2 tree models.", "set champion=xgboost+none"),
    ],
)
def test_the_reason_fits_the_choice(by_hand, names, own, champion, use, why):
    chosen = {"members": members(*names), "cv": {"f1_macro": own}}
    said = verdict.summarise(by_hand(MATRIX, CELLS, verdict=chosen, champion=champion))
    assert said.use.claim == use
    assert why in said.use.detail


def test_the_simplest_tie_is_the_plainest_family_and_then_has_no_remedy(by_hand):
    point = verdict.summarise(by_hand(MATRIX, CELLS, verdict={"members": members("xgboost+none")})).asides[-1]
    assert point.claim == "If you need something simpler, take tree."
    assert "0.880 from the best, 0.900. Run again with champion=tree+none" in point.detail
    assert len(verdict.summarise(by_hand(MATRIX, CELLS)).asides) == 1


def test_a_tie_that_is_far_behind_is_not_recommended(by_hand):
    cells = [
        {"name": "xgboost + none", "family": "boosting", "f1_macro": 0.9, "tied_with_best": True},
        {"name": "softmax + none", "family": "softmax", "f1_macro": 0.8, "tied_with_best": True},
    ]
    assert verdict.simplest_tie(by_hand(MATRIX, cells)).model == "xgboost"


def test_the_command_names_the_runs_own_folder():
    execution = Execution(out=Path.cwd() / "my results", command="evenhand run")
    assert verdict.how_to_predict(execution).startswith("evenhand predict 'my results/models/champion' new.csv")
    assert verdict.how_to_predict(execution, portable=True).startswith("evenhand predict models/champion new.csv")
    assert verdict.how_to_predict(Execution(command="evenhand.compare(...)")) == "result.champion.predict(new_rows)"


def test_with_costs_the_best_constant_answer_can_be_the_rare_class(by_hand):
    losing = by_hand(
        MATRIX,
        [{"name": "tree + none", "tied_with_best": True, "cost": 1.04}],
        scores={"cost": 1.04},
        metric="cost",
        costs=[{"truth": "mid", "predicted": "big", "cost": 10}],
    )
    assert best_constant(losing, "cost") == ("mid", pytest.approx(0.8))
    assert verdict.summarise(losing).doubts == [("Always answering “mid” does at least as well.", "It scores 0.800.")]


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
    said = verdict.summarise(results)
    assert said.use.claim == "Do not use a model yet."
    assert [doubt.claim for doubt in said.doubts] == [
        "The model does no better than chance.",
        "Too few held-out rows to measure “rare” (3).",
        "No test rows for “rare”.",
        "1 candidate failed.",
    ]
    assert said.points[0].detail == "The model finds none of its rows, and takes 100% for “big”."


def test_a_test_interval_apart_from_the_expected_one_is_a_doubt(by_hand):
    said = verdict.summarise(by_hand(MATRIX, test_scores={"f1_macro_low": 0.2, "f1_macro_high": 0.39}))
    assert said.asides[0].claim == "A final test disagrees."
    assert "(0.200 to 0.390)" in said.asides[0].detail
    assert said.doubts[0].claim == "The test rows disagree with the expected score."


@pytest.mark.parametrize(
    ("found", "status"), [(0.9, "is met."), (0.82, "looks met, but"), (0.78, "looks missed, but"), (0.7, "is not met.")]
)
def test_requirements(by_hand, found, status):
    asked = {"requirements": [Outcome("mid", "recall", 0.8, around(found), None)], "price": Price("f1_macro", 0.031)}
    said = verdict.summarise(by_hand(MATRIX, verdict=asked))
    assert said.points[1].claim.startswith(f"The required recall of 80% for “mid” {status}")
    assert said.points[2].claim == "The requirement costs 0.031 in macro F1."
    assert bool(said.doubts) == (status == "is not met.")


@pytest.mark.parametrize(("bar", "claim"), [(0.7, "can handle 40% of the rows"), (REVIEW_ALL, "No rows can skip")])
def test_a_review_queue(by_hand, bar, claim):
    results = by_hand(MATRIX, verdict={"review": Review(0.85, bar, around(0.4), around(0.9), None)})
    assert claim in verdict.summarise(results).points[-1].claim
