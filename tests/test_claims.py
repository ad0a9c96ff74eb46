"""What a run claims must hold on new rows."""

import numpy as np
import pytest

from evenhand.champion.promises import Outcome
from evenhand.scoring.proportions import Proportion
from evenhand.scoring.ranking import SCORE_METRICS

SMALL = ("models=[softmax,tree]", "remedies=[none,threshold]", "refits=1", "split.folds=3")


@pytest.mark.parametrize("metric", ["g_mean", "accuracy", *SCORE_METRICS])
def test_every_metric_ranks_ties_and_chooses(study, frame, metric):
    sign = -1 if metric in ("brier", "cross_entropy") else 1
    grid = ["models=[majority,softmax,ovr_hinge,tree]", "remedies=[none,undersample]", "champion=single"]
    done = study(frame((300, 60, 30), apart=1.5), *grid, f"metric={metric}")
    board, scores = done.board.query("status == 'ok'"), done.verdict.metrics["champion"]
    assert (sign * board[metric]).is_monotonic_decreasing and done.verdict.name == board.index[0]
    assert board[metric].between(board[f"{metric}_low"], board[f"{metric}_high"]).all()
    assert board.tied_with_best.iloc[0] and not board.tied_with_best["majority+none"]
    assert board.effect["tree+undersample"] == pytest.approx(
        board[metric]["tree+undersample"] - board[metric]["tree+none"]
    )
    assert all(scores[part][f"{metric}_low"] < scores[part][metric] for part in ("expected", "test"))
    assert sign * (scores["expected"][metric] - scores["expected"]["chance"]) > 0 and done.verdict.beats_chance
    areas = done.comparison.evaluation.per_class.query("model == 'softmax' and remedy == 'none'")
    assert areas.average_precision.mean() == pytest.approx(board.average_precision_macro["softmax+none"])


def test_with_no_test_rows_every_row_is_held_out_once(study, frame):
    done = study(frame((150, 50)), *SMALL, "split.test_size=0", "require=[{label: b, recall: 0.5}]")
    verdict = done.verdict
    assert verdict.test is None and list(verdict.metrics["champion"]) == ["name", "cv", "expected"]
    assert len(verdict.expected.predictions.truth) == verdict.rows == 200 and verdict.importance
    assert verdict.requirements[0].test is None and verdict.requirements[0].status == "met"


@pytest.mark.parametrize(
    ("measure", "wanted", "expected", "test", "status"),
    [
        ("precision", 0.9, (0.571, 0.25, 0.84), (1, 0.21, 1), "not met"),  # one right test prediction shows nothing
        ("precision", 0.9, (0.8, 0.49, 0.94), (1, 0.21, 1), "too close to tell"),
        ("recall", 0.8, (0.84, 0.81, 0.87), (0.82, 0.75, 0.88), "met"),
        ("recall", 0.8, (0.84, 0.81, 0.87), (0.78, 0.70, 0.85), "too close to tell"),
        ("recall", 0.8, (0.84, 0.81, 0.87), (0.60, 0.50, 0.70), "not met"),
        ("rate", 0.05, (0.05, 0.045, 0.055), (0.056, 0.04, 0.07), "met"),
        ("rate", 0.05, (0.08, 0.07, 0.09), (0.07, 0.05, 0.1), "not met"),
    ],
)
def test_a_requirement_is_met_only_on_evidence(measure, wanted, expected, test, status):
    assert Outcome("b", measure, wanted, Proportion(*expected, 1, 1), Proportion(*test, 1, 1)).status == status


def test_a_budget_and_a_review_bar_hold_on_new_rows(study, frame):
    wishes = "require=[{label: c, rate: 0.05}]", "review.accuracy=0.9"
    done = study(frame((3000, 1000, 500), apart=1), *SMALL, *wishes)
    fresh = frame((12000, 4000, 2000), apart=1, seed=1)
    answers, review = done.predictor.predict(fresh), done.verdict.review
    assert (answers.prediction == "c").mean() == pytest.approx(0.05, rel=0.2)
    assert (
        np.mean(answers.prediction == fresh.label)
        < 0.9
        < (answers.prediction == fresh.label)[~answers.review].mean()
        < 0.94
    )
    assert 1 - answers.review.mean() == pytest.approx(review.handled.value, abs=0.03)


@pytest.mark.parametrize(("apart", "accuracy", "marked"), [(0, 0.95, 1), (4, 0.8, 0)])
def test_a_review_bar_can_mark_every_row_or_none(study, frame, apart, accuracy, marked):
    done = study(frame((150, 50), apart=apart), *SMALL, f"review.accuracy={accuracy}")
    assert done.predictor.predict(frame((300, 100), apart=apart, seed=1)).review.mean() == marked
