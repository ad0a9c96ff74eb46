"""The champion's folder under MLflow, where Evenhand and its other libraries are absent."""

import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import PackageNotFoundError, packages_distributions, requires

import mlflow.pyfunc
import numpy as np
import pandas as pd
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from evenhand.champion.store import save_champion
from evenhand.deciding.rules import Rule

SERVE = """
import sys
sys.modules.update(dict.fromkeys(set(sys.argv[1:]) - set(sys.modules)))  # None there makes an import fail
import mlflow.pyfunc, pandas as pd
mlflow.pyfunc.load_model("champion").predict(pd.read_parquet("rows.parquet")).to_parquet("answers.parquet")
"""


def with_dependencies(lines, found):
    for wanted in map(Requirement, lines):
        name = canonicalize_name(wanted.name)
        if name not in found and (wanted.marker is None or wanted.marker.evaluate({"extra": ""})):
            found.add(name)
            with suppress(PackageNotFoundError):
                with_dependencies(requires(name) or [], found)
    return found


def requirements(folder):
    return (folder / "requirements.txt").read_text(encoding="utf-8").splitlines()


def test_it_predicts_with_nothing_but_its_requirements(shared_study, orders, tmp_path):
    save_champion(shared_study.predictor, tmp_path / "champion")
    files, there = (
        set((tmp_path / "champion").rglob("*")),
        with_dependencies(requirements(tmp_path / "champion"), set()),
    )
    absent = {"evenhand"} | {
        package
        for package, homes in packages_distributions().items()
        if there.isdisjoint(map(canonicalize_name, homes))
    }
    assert {"dvc", "hydra", "imblearn", "lightgbm", "chardet"} <= absent
    orders.to_parquet(tmp_path / "rows.parquet")
    subprocess.run([sys.executable, "-c", SERVE, *absent], cwd=tmp_path, check=True)
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "answers.parquet"), shared_study.predictor.predict(orders))
    assert set((tmp_path / "champion").rglob("*")) == files


@pytest.mark.parametrize(
    ("model", "library"), [("tree", None), ("lightgbm", "lightgbm"), ("rusboost", "imbalanced-learn")]
)
def test_only_the_learners_own_library_is_required(study, frame, model, library, tmp_path):
    done = study(frame([40, 20]), f"models=[{model}]", "remedies=[none,smote]", "split.folds=2", "refits=1")
    save_champion(done.predictor, tmp_path / "champion")
    names = {Requirement(line).name for line in requirements(tmp_path / "champion")}
    optional = {"evenhand", "mlflow", "lightgbm", "xgboost", "xgboost-cpu", "imbalanced-learn", "scikit-learn-intelex"}
    assert names & optional == {library} - {None}
    assert f"numpy=={np.__version__}" in requirements(tmp_path / "champion")


def test_each_champion_runs_its_own_code_beside_an_installed_evenhand(shared_study, orders, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # MLflow may make a store here
    first = shared_study.predictor
    second = replace(first, champion=replace(first.champion, rule=Rule(-np.eye(3))))
    expected, models = [first.predict(orders), second.predict(orders)], []
    for predictor in (first, second):  # in one folder, as when a model is trained again
        save_champion(predictor, tmp_path / "champion")
        models.append(mlflow.pyfunc.load_model("champion"))
    monkeypatch.delattr(Rule, "decide")  # as another version might
    for model, answers in zip(models, expected, strict=True):
        pd.testing.assert_frame_equal(model.predict(orders), answers)
    assert models[0].loader_module != models[1].loader_module
    assert len(list((tmp_path / "champion").glob("*.zip"))) == 1
