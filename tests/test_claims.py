"""What a run claims must hold on new rows."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, f1_score

import evenhand
from evenhand.champion.allowance import allowances, with_allowances
from evenhand.champion.promises import Outcome
from evenhand.comparing.evaluation import evaluate
from evenhand.errors import UserError
from evenhand.scoring.objective import Objective
from evenhand.scoring.predictions import Predictions
from evenhand.scoring.proportions import Proportion
from evenhand.scoring.ranking import SCORE_METRICS
from evenhand.stage_settings import of_stage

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


def test_a_kernel_svm_stays_the_method_that_the_folds_calibrated(study, frame):
    grid = ["models=kernel_svm", "remedies=none", "model.kernel_svm.exact_rows=700", "model.kernel_svm.landmarks=50"]
    done = study(frame((880, 120), apart=1.5), *grid)  # the folds learn from 640 rows
    fresh = frame((8800, 1200), apart=1.5, seed=1)
    assert len(done.predictor.champion.members[0].fits[0].estimator.basis_) == 1000 and not done.verdict.notes
    assert done.predictor.probabilities(fresh)[:, 1].mean() == pytest.approx(0.12, rel=0.1)


class Switching(LogisticRegression):
    """A user's learner whose scores change their scale or their level above 700 rows."""

    def __init__(self, scale=1.0, shift=0.0):
        super().__init__()
        self.scale, self.shift = scale, shift

    def fit(self, X, y):
        super().fit(X, y)
        if len(y) > 700:
            self.coef_, self.intercept_ = self.scale * self.coef_, self.scale * self.intercept_ + self.shift
        return self


@pytest.mark.parametrize(("scale", "shift", "held_back"), [(1, 0, False), (1, 0.8, True), (0.4, 0, True), (6, 0, True)])
def test_a_learner_that_changes_with_size_is_saved_at_the_size_that_was_tested(frame, scale, shift, held_back):
    models, fresh = {"own": Switching(scale, shift)}, frame((8000, 2000), apart=0.7, seed=1)
    result = evenhand.compare(frame((800, 200), apart=0.7), "label", models=models, remedies=["none"], jobs=1)
    positive, scores = result.champion.predict_proba(fresh)[:, 1], result.metrics["champion"]
    assert positive.mean() == pytest.approx(0.2, rel=0.1)
    assert brier_score_loss(fresh.label == "b", positive) < 0.125  # the true probabilities get 0.12
    assert scores["expected"]["f1_macro"] == pytest.approx(macro_f1(result.champion, fresh), abs=0.04)
    assert bool(result._call.comparison.verdict.notes) == held_back


def macro_f1(model, rows):
    return f1_score(rows.label, model.predict(rows), average="macro")


def test_probabilities_rules_and_scores_follow_the_prevalence(study, frame):
    done = study(frame((1800, 1200), apart=1), *SMALL, "data.prevalence=[{label: b, share: 0.02}]")
    fresh, verdict = frame((49_000, 1000), apart=1, seed=1), done.verdict
    answers = done.predictor.predict(fresh)
    assert answers.p_b.mean() == pytest.approx(0.02, rel=0.15)
    real = f1_score(fresh.label, answers.prediction, average="macro")
    for side in (verdict.expected, verdict.test):
        assert side.scores["f1_macro_low"] < real < side.scores["f1_macro_high"]
        assert side.confusion.sum(axis=1) / side.confusion.sum() == pytest.approx([0.98, 0.02])
    assert verdict.expected.classes[1]["support"] == 960 and done.board.index[0] == "softmax+threshold"


@pytest.mark.parametrize(("sizes", "follows"), [((890, 110), True), ((585, 415), False), ((9, 2), False)])
def test_the_headline_follows_a_test_table_of_clearly_other_shares(study, frame, tmp_path, sizes, follows):
    frame(sizes, apart=0.6, seed=1).to_csv(tmp_path / "test.csv", index=False)
    verdict = study(frame((1200, 800), apart=0.6), *SMALL, f"data.test_path={tmp_path / 'test.csv'}").verdict
    shares = verdict.expected.confusion.sum(axis=1) / verdict.expected.confusion.sum()
    assert shares[1] == pytest.approx(0.11 if follows else 0.4) and bool(verdict.shares) == follows
    if follows:
        assert verdict.test.scores["calibration_error"] < 0.04
        assert verdict.expected.classes[1]["precision"] == pytest.approx(verdict.test.classes[1]["precision"], abs=0.08)


@pytest.mark.parametrize(
    ("shares", "complaint"),
    [
        ("{label: B, share: 0.1}", "Did you mean 'b'"),
        ("{label: b, share: 0.1}, {label: b, share: 0.2}", "twice"),
        ("{label: a, share: 0.5}, {label: b, share: 0.5}", "leaves none for 'c'"),
        ("{label: a, share: 0.5}, {label: b, share: 0.1}, {label: c, share: 0.1}", "must add up to 1"),
    ],
)
def test_shares_that_cannot_be_are_refused(study, frame, shares, complaint):
    with pytest.raises(UserError, match=complaint):
        study(frame((30, 20, 10)), "models=tree", "remedies=none", f"data.prevalence=[{shares}]")


def test_a_folds_labels_take_no_part_in_the_ranking_that_is_scored_on_it(study, frame):
    done = study(frame((300, 60), apart=1), *SMALL)
    table, split, grid = done.comparison.prepared.table, done.comparison.split, done.comparison.grid
    labels = table.labels.copy()
    labels[split.folds[0].scored] ^= 1
    settings = of_stage(done.comparison.settings, "evaluate")
    spoiled = evaluate(replace(table, labels=labels), split, grid, settings, done.execution).merits
    for name, merits in done.comparison.evaluation.merits.items():
        assert spoiled[name][1] == merits[1] and spoiled[name][2] != merits[2]


def test_the_allowance_for_more_rows_by_hand():
    truth = np.arange(200) % 2
    rows = Predictions(truth, truth, truth, np.eye(2)[truth], truth)
    scores = {"chance_p_value": 0.001, "f1_macro": 0.95, "f1_macro_low": 0.85, "f1_macro_high": 1.0}
    scores |= {"f1_weighted": 0.95, "f1_weighted_low": 0.9402, "f1_weighted_high": 0.9598}
    objective = Objective("f1_macro", 2.0, 2, None, [])
    # A hundred rows a class cut the error to a tenth of chance's, so four times as many halve it.
    gains = allowances(rows, truth, scores, objective, growth=4)
    assert gains == pytest.approx({"f1_macro": 0.025, "f1_weighted": 1.25 * 0.005}, rel=1e-3)
    moved = with_allowances(scores, gains)
    assert [moved[f"f1_macro{end}"] for end in ("_low", "", "_high")] == pytest.approx([0.875, 0.975, 1])


def test_blind_models_that_each_name_one_class_are_not_scored_as_a_guesser():
    truth, folds = np.arange(200) % 2, np.arange(200) // 100
    rows, objective = Predictions(truth, truth, truth, np.eye(2)[folds], folds), Objective("accuracy", 2.0, 2, None, [])
    gains = allowances(rows, folds, {"chance_p_value": 0.5}, objective, growth=4)
    assert gains == pytest.approx({"f1_macro": 1 / 3 - 1 / 2, "f1_weighted": 1 / 3 - 1 / 2, "accuracy": 0})


@pytest.mark.parametrize(("apart", "limit", "earned"), [(1, 1000, True), (0, 1000, False), (1, 100, False)])
def test_only_a_champion_that_learns_and_gets_more_rows_has_an_allowance(study, frame, apart, limit, earned):
    verdict = study(frame((200, 60), apart), "models=knn", "remedies=none", f"model.knn._max_rows_={limit}").verdict
    gain, counted = verdict.allowance.get("f1_macro", 0), np.mean([row["f1"] for row in verdict.expected.classes])
    assert (gain > 0) == earned and verdict.expected.scores["f1_macro"] == pytest.approx(counted + gain)
