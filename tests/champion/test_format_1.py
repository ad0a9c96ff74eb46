"""Champions that Evenhand 0.1.0 saved still give the answers that they gave then."""

from pathlib import Path

import mlflow.pyfunc
import numpy as np
import pandas as pd
import pytest

import evenhand
from evenhand.champion.store import load_champion, save_champion
from evenhand.project.commands import predict

SAVED = Path(__file__).with_name("saved_by_0_1_0")
ROWS = pd.read_csv(SAVED / "rows.csv", dtype="str")

pytestmark = pytest.mark.parametrize("name", ["vote", "blend"])


def old_answers(name):
    return pd.read_csv(SAVED / f"{name}.csv", dtype={"prediction": "str"})


def assert_as_before(answers, name):
    old = old_answers(name)
    pd.testing.assert_frame_equal(answers.iloc[:, : old.shape[1]], old, atol=1e-5)


def test_the_command(name, tmp_path):
    predict.run(SAVED / name, SAVED / "rows.csv", tmp_path / "out.parquet")
    assert_as_before(pd.read_parquet(tmp_path / "out.parquet"), name)


def test_python(name):
    model, old = evenhand.load(SAVED / name), old_answers(name)
    assert list(model.predict(ROWS)) == list(old["prediction"])
    np.testing.assert_allclose(model.predict_proba(ROWS), old[[f"p_{label}" for label in model.classes_]], atol=1e-5)


def test_mlflow(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # MLflow may make a store here
    assert_as_before(mlflow.pyfunc.load_model(str(SAVED / name)).predict(ROWS), name)


def test_saved_again_in_the_present_format(name, tmp_path):
    save_champion(load_champion(SAVED / name), tmp_path)
    assert_as_before(load_champion(tmp_path).predict(ROWS), name)
