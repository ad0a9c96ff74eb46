"""Text, codes and large tables, through the whole comparison."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import evenhand
from evenhand.comparing import planning
from evenhand.comparing.grid import Cell
from evenhand.comparing.resampling import encode_rows
from evenhand.execution.estimates import Shape
from evenhand.learning.fitting import fit
from evenhand.learning.rows import Sample
from evenhand.stage_settings import ResampleStage

TINY = {"models": ["softmax"], "remedies": ["none"], "split": {"folds": 2}, "jobs": 1, "cache_gb": 0}


def test_linear_learners_tell_many_classes_by_their_words_under_every_kind_of_remedy():
    random, labels = np.random.default_rng(0), np.repeat(np.arange(40), [40, 12] * 20)
    filler = [" ".join(f"w{word}" for word in random.integers(300, size=6)) for _ in labels]
    table = pd.DataFrame({"note": [f"{words} topic{label}x" for words, label in zip(filler, labels, strict=True)]})
    grid = {"remedies": ["none", "smote"], "data": {"text": ["note"], "independent": True}}
    result = evenhand.compare(table, labels, **TINY | grid)
    assert result.leaderboard.f1_macro.max() > 0.9 and set(result.leaderboard.status) == {"ok"}
    assert result.champion.predict(pd.DataFrame({"note": ["about topic7x"]})).tolist() == [7]


def test_a_pipeline_may_pick_the_tables_own_columns(frame, tmp_path):
    table = frame((90, 30), apart=0).assign(town=lambda rows: np.where(rows.label == "a", "Ely", "Rye"))
    table.loc[:9, "town"] = "Ayr"
    picking = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["town"]), ("passthrough", ["x"]))
    grid = {"models": {"own": make_pipeline(picking, LogisticRegression())}}
    result = evenhand.compare(table, "label", **TINY | grid | {"remedies": ["none", "oversample", "smote"]})
    board = result.leaderboard.set_index("remedy")
    assert board.accuracy[["none", "oversample"]].min() > 0.85 and board.status["smote"] == "not_applicable"
    result.save(tmp_path)
    assert evenhand.load(tmp_path / "models" / "champion").score(table, table.label) > 0.85


@pytest.mark.parametrize("labels", [(1, 2), (2, 1), ("rare", "usual")])
def test_a_learners_class_weight_means_the_users_labels(frame, labels):
    table = frame((30, 90), apart=0.3, labels=labels)
    weighted = {"model": {"softmax": {"class_weight": {labels[0]: 200}}}}
    recalls = evenhand.compare(table, **TINY | weighted).per_class.set_index("class").recall
    assert recalls[str(labels[0])] > 0.9 > 0.2 > recalls[str(labels[1])]


def test_over_the_budget_all_cells_share_a_row_limit_and_the_leaders_get_every_row(frame):
    table = frame((16000, 4000), apart=1)
    grid = TINY | {"models": ["majority", "softmax", "random_forest"], "remedies": ["undersample", "class_weight"]}
    board = evenhand.compare(table, **grid, plan={"seconds": 0.1}).leaderboard.query("status == 'ok'")
    full = board.model.str.endswith("_full")
    assert set(board.folds) == {2} and set(board.training_rows[~full]) == {1000}
    assert full.any() and set(board.training_rows[full]) == {8000}
    assert set(evenhand.compare(table, **grid).leaderboard.query("status == 'ok'").training_rows) == {3200, 8000}


def test_a_model_that_reads_words_gets_every_row_though_a_limit_left_it_far_behind():
    labels = np.arange(12000) % 2
    words = 2 * np.random.default_rng(0).integers(2000, size=(12000, 3)) + labels[:, None]
    table = pd.DataFrame({"note": [" ".join(f"w{word}" for word in own) for own in words]})
    grid = {"models": ["softmax", "tree", "mlp"], "data": {"text": ["note"], "independent": True}}
    board = evenhand.compare(table, labels, **TINY | grid, plan={"seconds": 0.3}).leaderboard.set_index("model")
    assert board.cross_entropy["softmax"] > 10 * board.cross_entropy["tree"]
    assert board.training_rows["softmax"] < board.training_rows["softmax_full"] == 4800


def test_a_model_that_would_take_hours_is_left_out_and_says_so(frame):
    table = frame([8] * 40, labels=range(40))
    grid = {"models": ["tree", "ovo_logistic"], "plan": {"seconds": 0.5}}
    board = evenhand.compare(table, **TINY | grid).leaderboard.set_index("model")
    assert board.status.to_dict() == {"tree": "ok", "ovo_logistic": "not_applicable"}
    assert "plan.seconds" in board.note["ovo_logistic"]


def test_the_champion_of_a_race_learns_from_rows_that_its_final_left_out(frame):
    result = evenhand.compare(frame((900, 100)), **TINY, race={"max_rows": 200})
    assert result.leaderboard.training_rows[0] == 200
    assert result.champion.predictor_.champion.members[0].fits[0].rows == 1000


@pytest.mark.parametrize("model", ["xgboost", "lightgbm"])
def test_boosters_stop_early_on_noise_and_go_on_where_there_is_more_to_learn(model, models, blobs):
    rows = replace(blobs((1500, 1500), apart=0), spare=np.arange(3000) % 10 == 0)
    planner = planning.Planner(Shape.of(rows), {"none": planning.LARGE_ROWS}, 5, None)
    spec = planner.at_full_strength(models[model])
    board = (np.sin(3 * rows.matrix[:, 0]) + np.sin(3 * rows.matrix[:, 1]) > 0).astype(int)

    def rounds(labels):
        own = replace(rows, labels=labels)
        booster = fit(spec, own, Sample.of(own), 0).estimator
        return booster.best_iteration if model == "xgboost" else booster.best_iteration_

    assert rounds(rows.labels) < 40 and rounds(board) > 60


def test_the_rows_held_back_for_stopping_are_whole_groups_and_the_latest(prepared, noise):
    table = noise(400, patient=np.arange(400) // 4, day=np.arange(400.0) // 2)
    stage = ResampleStage(remedy={}, costs=(), text={}, keeps_features=False, seed=0)
    for settings in ({"group": "patient"}, {"time": "day"}):
        own = prepared(table, target="label", **settings).table
        spare = encode_rows(own, np.arange(400), stage)[1].spare
        assert spare.sum() == 40 and not set(own.groups[spare]) & set(own.groups[~spare])
    assert spare[-40:].all()


def test_an_embedding_knows_words_that_training_never_saw(tmp_path):
    things = {"animal": ["dog", "cat", "horse", "cow", "sheep"], "vehicle": ["car", "bus", "train", "lorry", "van"]}
    frames = ["I saw a {} today", "the {} was there", "look at that {}", "a {} went by", "whose {} is this", "my {}"]
    rows = [(text.format(word), kind) for kind in things for word in things[kind] for text in frames]
    table = pd.DataFrame(rows, columns=["note", "kind"])
    settings = TINY | {"data": {"text": ["note"], "independent": True}}
    evenhand.compare(table, **settings, text={"embedding": "Xenova/all-MiniLM-L6-v2"}).save(tmp_path)
    unseen = pd.DataFrame({"note": [f"I saw a {word} today" for word in ("goat", "rabbit", "tram", "motorcycle")]})
    predicted = evenhand.load(tmp_path / "models" / "champion").predict(unseen)
    assert predicted.tolist() == ["animal", "animal", "vehicle", "vehicle"]
    with pytest.raises(ValueError, match=r"onnx/model\.onnx"):
        evenhand.compare(table, **settings, text={"embedding": str(tmp_path)})


def test_forests_are_not_planned_for_a_thousand_classes_whose_trees_would_fill_the_memory(models):
    cells = [
        Cell(name, "none", models[name].family, "probability", [name], "none") for name in ("softmax", "extra_trees")
    ]

    def statuses(classes):
        planner = planning.Planner(Shape(20, 20, 0, 0, classes), {"none": 15_000}, 5, 30)
        return [cell.status for cell in planner.without_the_hopeless(models, cells, budgets=1)]

    assert statuses(50) == ["ok", "ok"] and statuses(1000) == ["ok", "not_applicable"]
