"""What must hold across the stages, from a file to the champion."""

from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import grimp
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

from evenhand.champion.crowning import crown
from evenhand.comparing.evaluation import evaluate
from evenhand.comparing.resampling import resample_folds
from evenhand.comparing.training import train_grid
from evenhand.errors import UserError
from evenhand.execution.fit_runner import FITTING_SOURCES
from evenhand.stage_settings import of_stage
from evenhand.versions import PACKAGE

SMALL = ("models=[softmax,tree]", "remedies=[none,smote,threshold]")


def test_the_leaderboard_follows_from_the_predictions(study, frame):
    table = frame((150, 40, 15), labels=["None", "Minor", "Major"])
    done = study(table, *SMALL, "split.repeats=2")
    board = done.board
    predictions = pd.read_parquet(done.paths.reports / "predictions.parquet")
    assert (predictions.truth == table.label[predictions.row].to_numpy()).all()
    for (model, remedy), cell in predictions.groupby(["model", "remedy"]):
        assert board.f1_macro[f"{model}+{remedy}"] == pytest.approx(
            f1_score(cell.truth, cell.predicted, average="macro")
        )
    assert board.f1_macro.is_monotonic_decreasing and board.tied_with_best.iloc[0]
    assert board.effect["tree+smote"] == pytest.approx(board.f1_macro["tree+smote"] - board.f1_macro["tree+none"])


def test_the_test_rows_take_no_part_in_any_choice(study, frame):
    first = study(frame((150, 40, 15)), *SMALL)
    settings, prepared, split = first.comparison.settings, first.comparison.prepared, first.comparison.split
    features, labels = prepared.table.features.copy(), prepared.table.labels.copy()
    features.iloc[split.test] = np.random.default_rng(0).normal(50, 50, (len(split.test), 2))
    labels[split.test] = labels[split.test][::-1]
    table = replace(prepared.table, features=features, labels=labels)
    resampled = resample_folds(table, split, of_stage(settings, "resample"), first.execution)
    grid, _ = train_grid(resampled, of_stage(settings, "train"), first.execution)
    evaluation = evaluate(table, split, grid, of_stage(settings, "evaluate"), first.execution)
    spoiled = replace(prepared, table=table)
    verdict = crown(spoiled, split, grid, evaluation, of_stage(settings, "champion"), first.execution).verdict
    pd.testing.assert_frame_equal(evaluation.leaderboard, first.comparison.evaluation.leaderboard)
    assert (verdict.name, verdict.cv) == (first.verdict.name, first.verdict.cv)
    assert verdict.expected.scores == first.verdict.expected.scores
    assert verdict.test.scores["f1_macro"] < first.verdict.test.scores["f1_macro"]


def test_pure_noise_scores_at_chance_under_every_remedy(study, frame, remedies):
    table = frame((900, 200, 100), apart=0)
    table["town"] = [f"town {number}" for number in np.random.default_rng(0).integers(30, size=len(table))]
    grid = [
        "models=[softmax,knn,tree]",
        f"remedies=[{','.join(remedies)}]",
        "costs=[{truth: c, predicted: a, cost: 4}]",
    ]
    done = study(table, *grid)
    scored = done.board.query("status == 'ok'")
    assert set(scored.remedy) == set(remedies)
    assert scored.balanced_accuracy.between(1 / 3 - 0.07, 1 / 3 + 0.07).all()
    assert not done.verdict.beats_chance


def test_cells_that_make_no_sense_or_fail_give_their_reason_and_the_rest_finish(study, frame):
    grid = ["models=[majority,knn,rusboost,softmax,tree]", "remedies=[none,class_weight]", "model.softmax.C=-1"]
    done = study(frame((100, 30)), *grid)
    board = done.board
    assert board.status["tree+class_weight"] == "ok"
    assert set(board.query("status == 'failed'").model) == {"softmax"} and "'C' parameter" in board.note["softmax+none"]
    skipped = board.query("status == 'not_applicable'")
    assert set(skipped.model) == {"majority", "knn", "rusboost"} and skipped.note.str.len().min() > 20
    with pytest.raises(UserError, match="No cell succeeded"):
        study(frame((100, 30)), "models=softmax", "model.softmax.C=-1")


def test_a_class_of_one_row_and_punctuated_names_run_with_the_boosters(study, frame):
    table = frame((80, 1, 30), labels="137").rename(columns={"x": "size [mm]", "y": "a<b, c"})
    done = study(table, "models=[xgboost,lightgbm]", "remedies=[none,smote,threshold]")
    board = done.board
    assert (board.status == "ok").all() and (board.accuracy > 0.75).all()
    assert [row["measurable"] for row in done.verdict.expected.classes] == [True, False, True]


def test_only_what_changed_is_fitted_again(study, frame):
    table, grid = frame((100, 30)), ["models=[softmax,tree,voting]", "model.voting.members=[softmax,tree]"]
    grid.append("remedies=[none,threshold]")
    done = study(table, *grid)
    before = done.board
    assert done.computed == 10
    assert study(table, *grid, "metric=mcc", "costs=[{truth: b, predicted: a, cost: 3}]").computed == 0
    done = study(table, *grid, "model.tree.max_depth=1")
    assert done.computed == 5
    changed = done.board.cross_entropy[before.index] != before.cross_entropy
    assert set(before.model[changed]) == {"tree", "voting"}
    assert study(table, *grid, "seed=1").computed == 10


def test_the_cache_key_covers_all_the_fitting_code():
    imported = grimp.build_graph("evenhand", cache_dir=None).find_upstream_modules("evenhand.learning.crossfit")
    files = {Path(find_spec(module).origin) for module in imported}
    covered = {file for pattern in FITTING_SOURCES for file in PACKAGE.glob(pattern)}
    assert {file.name for file in files - covered} == {"settings.py", "errors.py"}


@pytest.mark.parametrize("in_time", [False, True])
def test_rules_are_tuned_on_other_rows_and_in_time_order_on_earlier_ones(study, frame, in_time):
    table = frame((150, 50)).assign(day=pd.date_range("2020-01-01", periods=200))
    done = study(table, *SMALL, "data.time=day" if in_time else "split.repeats=2")
    held_out = done.comparison.evaluation.held_out
    for rows, tuning in held_out.turns():
        scored, tuned_on = held_out.positions[rows], held_out.positions[tuning.rows]
        assert not set(scored) & set(tuned_on)
        assert not in_time or (tuned_on < scored.min()).all()


def test_the_champion_can_be_restricted(study, frame):
    table = frame((300, 60, 30))
    done = study(table, *SMALL, "champion=single")
    assert done.verdict.name == done.board.index[0]
    assert study(table, *SMALL, "champion=tree+smote").verdict.name == "tree+smote"
    assert study(table, "models=[softmax,knn,extra_trees]", "remedies=none").verdict.name.startswith("blend of ")


def test_members_that_depend_on_the_seed_are_averaged_over_refits(study, frame):
    table = frame((150, 50), apart=1)

    def saved(model, *overrides):
        return study(table, f"models={model}", "remedies=none", *overrides).predictor.champion

    champion = saved("extra_trees", "refits=3")
    assert [member.fits[0].estimator.random_state for member in champion.members] == [0, 1, 2]
    assert champion.blend.weights == pytest.approx([1 / 3] * 3)
    assert len(saved("extra_trees").members) == 5
    assert len(saved("extra_trees", "champion=single").members) == 1
    assert len(saved("softmax").members) == 1


def test_probabilities_after_undersampling_match_the_real_share(study, frame):
    done = study(frame((9800, 200), apart=1), "models=softmax", "remedies=undersample")
    probabilities = done.predictor.probabilities(frame((19600, 400), apart=1, seed=1))
    assert probabilities[:, 1].mean() == pytest.approx(0.02, rel=0.1)


def test_a_requirement_is_reported_with_its_counts_its_cells_and_its_price(study, frame):
    done = study(frame((900, 200), apart=0.7), *SMALL, "require=[{label: b, recall: 0.9}]")
    (outcome,), (_, (missed, found)) = done.verdict.requirements, done.verdict.test.confusion
    assert (outcome.test.hits, outcome.test.rows) == (found, missed + found) and outcome.test.value > 0.8
    assert outcome.expected.low < 0.9 < outcome.expected.value
    board, recalls = done.board, done.comparison.evaluation.per_class.query("`class` == 'b'")
    meeting = recalls[recalls.recall >= 0.9]
    assert set(board.index[board.meets_requirements]) == set(meeting.model + "+" + meeting.remedy) != set()
    free = study(frame((900, 200), apart=0.7), *SMALL).verdict
    assert free.price is None and done.verdict.price.amount > 0.05
    assert done.verdict.price.amount == pytest.approx(free.cv["f1_macro"] - done.verdict.cv["f1_macro"], abs=0.03)


def test_a_race_stops_clear_losers_and_marks_them(study, frame):
    grid = ["models=[softmax,ovr_logistic,ovr_hinge,xgboost,tree]", "remedies=none", "race.rungs=[300]"]
    done = study(frame((2500, 400)), *grid)
    board = done.board
    assert board.folds.tolist() == [5, 5, 5, 5, 1] and board.index[-1] == "tree+none"
    assert board.training_rows.iloc[-1] == 300 and "Lost the race" in board.note.iloc[-1]
    assert "tree" not in done.verdict.name


def test_tuning_prunes_repeats_itself_and_uses_the_cache(study, frame):
    table, grid = frame((300, 80), apart=1), ["models=tree", "remedies=none", "tuning.trials=6"]
    done = study(table, *grid)
    board = done.board
    trials = board.query("family == 'tuned'")
    assert 1 <= len(trials) < 6 and trials.cross_entropy.max() < board.cross_entropy["tree+none"]
    pd.testing.assert_frame_equal((done := study(table, *grid)).board, board)
    assert done.computed == 0
