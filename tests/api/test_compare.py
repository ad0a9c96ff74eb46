import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hydra import compose, initialize
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

import evenhand
from evenhand.files import read_csv

TINY = {"models": ["softmax"], "remedies": ["none"], "split": {"folds": 2}, "jobs": 1}


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def kinds(result):
    return result.champion.predictor_.schema.kinds


def test_it_gives_what_the_command_gives(folder, orders):
    table = orders.drop(columns="id")
    table.to_csv("orders.csv", index=False)
    grid = {"models": ["softmax", "tree"], "remedies": ["none", "threshold"], "split": {"folds": 2}, "jobs": 1}
    settings = ["models=[softmax,tree]", "remedies=[none,threshold]", "split.folds=2", "cache_gb=0", "out=command"]
    folder.call("evenhand", "run", "data.path=orders.csv", *settings)
    result = evenhand.compare(table, target="outcome", **grid)
    result.save("python")
    for name in ("leaderboard.csv", "per_class.csv", "metrics.json", "predictions.parquet"):
        assert (folder / f"python/reports/{name}").read_bytes() == (folder / f"command/reports/{name}").read_bytes()
    assert {path.name for path in (folder / "python").glob("[!.]*/*")} == {
        path.name for path in (folder / "command").glob("[!.]*/*")
    }
    assert result.metrics == folder.json("command/reports/metrics.json")
    assert result.findings == folder.json("command/reports/data.json")["findings"]
    assert list(result.leaderboard) == list(read_csv(folder / "command/reports/leaderboard.csv"))
    for saved in ("command", "python"):
        loaded = evenhand.load(f"{saved}/models/champion")
        np.testing.assert_allclose(loaded.predict_proba(table), result.champion.predict_proba(table), atol=1e-6)
        assert loaded.predict(table).tolist() == result.champion.predict(table).tolist()


def test_a_frames_own_types_are_believed(frame):
    table = frame((90, 30))
    random = np.random.default_rng(0)
    table = table.assign(
        shop=pd.Categorical(random.choice([10, 20, 30], 120)),
        postcode=random.choice(["10115", "80331", "20095"], 120),
        band=pd.cut(table.x, 3),
        paid=random.random(120) < 0.5,
        day=pd.Timestamp("2024-01-01", tz="Europe/Berlin") + pd.to_timedelta(random.integers(300, size=120), "D"),
        wait=pd.to_timedelta(random.random(120), "h"),
        visits=pd.array([None, *random.integers(9, size=119)], dtype="Int64"),
        charge=[" ", *(f"{value:.2f}" for value in random.uniform(10, 99, 119))],
    )
    result = evenhand.compare(table, target="label", **TINY)
    assert kinds(result) == {
        **dict.fromkeys(["shop", "postcode", "band", "paid"], "category"),
        **dict.fromkeys(["x", "y", "wait", "visits", "charge"], "number"),
        "day": "date",
    }
    assert len(result.champion.predict(table)) == 120


LABELS = {
    "int32": np.array([10, 2], np.int32),
    "bool": np.array([True, False]),
    "float": np.array([0.0, 1.0]),
    "spaced": np.array([" <=50K", " >50K"], dtype=object),
    "digits": np.array(["10", "2"], dtype=object),
    "dates": np.array(["2024-01-01", "2023-05-01"], dtype="datetime64[us]"),
}


@pytest.mark.parametrize("labels", LABELS.values(), ids=LABELS)
@pytest.mark.parametrize("categorical", [False, True])
def test_labels_come_back_as_they_came(frame, labels, categorical):
    table = frame((60, 30), apart=9)
    given = labels[(table.label == "b").to_numpy(int)]
    table["label"] = pd.Categorical(given) if categorical else given
    champion = evenhand.compare(table, **TINY).champion
    assert champion.predict(table).tolist() == given.tolist()
    assert champion.predict(table).dtype.kind == given.dtype.kind
    assert champion.classes_.tolist() == np.unique(given).tolist()
    assert champion.classes_[champion.predict_proba(table).argmax(axis=1)].tolist() == given.tolist()


def test_every_kind_of_table_gives_the_same_result(frame):
    table = frame((60, 30), labels=[0, 1])
    expected = evenhand.compare(table, target="label", **TINY)
    features = table[["x", "y"]]
    for given, target, rows in [
        (pl.from_pandas(table), "label", pl.from_pandas(features)),
        (table.set_axis(["same"] * 90), "label", features.set_axis(["same"] * 90)),
        (table.set_axis([0, 1, 2], axis="columns"), 2, features.set_axis([0, 1], axis="columns")),
        (features.to_numpy(), table.label.to_numpy(), features.to_numpy()),
        (features, table.label.set_axis(range(90, 0, -1)), features[["y", "x"]]),
    ]:
        result = evenhand.compare(given, target=target, **TINY)
        assert result.metrics == expected.metrics
        assert result.champion.predict(rows).tolist() == expected.champion.predict(features).tolist()


def test_the_callers_frame_and_objects_are_not_changed(frame):
    table, model = frame((60, 30)), ExtraTreesClassifier(5)
    before = table.copy()
    evenhand.compare(table, **TINY | {"models": {"trees": model}})
    assert table.equals(before) and model.random_state is None and not hasattr(model, "classes_")


def test_a_test_table_may_be_a_frame(frame):
    result = evenhand.compare(frame((60, 30), apart=9), data={"test_path": frame((20, 10), apart=-9)}, **TINY)
    assert result.metrics["champion"]["test"]["f1_macro"] == 0


@pytest.mark.parametrize("jobs", [1, 2])
def test_models_may_be_objects_and_local_classes(frame, jobs):
    class Local(GaussianNB):
        pass

    models = {"lda": LinearDiscriminantAnalysis(), "pipe": make_pipeline(PCA(2), GaussianNB()), "mine": Local()}
    grid = {"models": models | {"linear": "softmax"}, "remedies": ["none", "oversample"], "jobs": jobs}
    table = frame((60, 30), apart=3)
    result = evenhand.compare(table, **TINY | grid)
    assert set(result.leaderboard.model) == {"lda", "pipe", "mine", "linear"}
    assert result.leaderboard.f1_macro.min() > 0.9 and result.champion.score(table, table.label) > 0.9


def test_a_redefined_class_is_not_answered_from_the_cache(frame):
    def score(flip):
        class Mine(GaussianNB):
            def predict_proba(self, X):
                return super().predict_proba(X)[:, :: -1 if flip else 1]

        return evenhand.compare(frame((60, 30), apart=9), **TINY | {"models": {"m": Mine()}}).leaderboard.accuracy[0]

    assert (score(False), score(True)) == (1, 0)


def test_a_librarys_object_is_cached_by_its_parameters(frame, tmp_path):
    for smoothing, entries in ((0.1, 2), (0.1, 2), (0.2, 4)):
        evenhand.compare(frame((60, 30)), **TINY | {"models": {"m": GaussianNB(var_smoothing=smoothing)}})
        assert len(list(tmp_path.rglob("*.fit"))) == entries


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"target": "lable"}, "Did you mean 'label'"),
        ({"target": [0, 1]}, "90 rows"),
        ({"metrik": "mcc"}, "Did you mean 'metric'"),
        ({"data": {"grup": "x"}}, "data.group"),
        ({"models": ["softmux"]}, "Did you mean 'softmax'"),
        ({"models": {"nb": GaussianNB}}, "is a class"),
        ({"models": {"pca": PCA()}}, "no fit and predict"),
        ({"model": {"softmax": {"CC": 1}}}, "no parameter 'CC'"),
        ({"out": "results"}, "save"),
    ],
)
def test_a_fault_is_a_value_error_that_names_the_fix(frame, settings, message):
    with pytest.raises(ValueError, match=message):
        evenhand.compare(frame((60, 30)), **TINY | settings)


def test_settings_may_name_labels_in_their_own_type(frame):
    table = frame((60, 30), labels=[False, True])
    result = evenhand.compare(table, costs=[{"truth": np.True_, "predicted": False, "cost": 1e6}], **TINY)
    assert result.champion.predict(table).mean() > 0.9


def test_it_works_inside_a_hydra_program_and_in_threads(frame, tmp_path):
    (tmp_path / "conf" / "preset").mkdir(parents=True)
    (tmp_path / "conf" / "preset" / "mine.yaml").write_text("# @package _global_\nmodels: [tree]\nremedies: [none]\n")
    with initialize(config_path=None, version_base="1.3"), ThreadPoolExecutor(2) as threads:
        results = threads.map(lambda _: evenhand.compare(frame((60, 30)), preset="mine", jobs=1), range(2))
        assert [result.leaderboard.model.tolist() for result in results] == [["tree"]] * 2
        assert compose(overrides=["+theirs=1"]) == {"theirs": 1}


GUEST = """
import json, multiprocessing, os, sys, warnings
multiprocessing.set_start_method("spawn")
import evenhand
light = not {"numpy", "pandas", "sklearn"} & set(sys.modules)
import numpy as np, threadpoolctl
from sklearn.naive_bayes import GaussianNB

class InScript(GaussianNB):
    pass

def state():
    return dict(os.environ), list(warnings.filters), np.random.get_state()[1].tolist()

def threads():
    return {pool["filepath"]: pool["num_threads"] for pool in threadpoolctl.threadpool_info()}

started = []
sys.addaudithook(lambda event, _: event in ("os.fork", "subprocess.Popen", "os.posix_spawn") and started.append(event))
before, pools = state(), threads()
rows = np.random.default_rng(0).normal(size=(80, 2))
grid = dict(models={"mine": InScript(), "forest": "random_forest", "xgboost": None, "lightgbm": None},
            remedies=["none"], split={"folds": 2}, refits=1)
alone = evenhand.compare(rows, rows[:, 0] > 0.5, jobs=1, **grid)
started_alone = list(started)
spawned = evenhand.compare(rows, rows[:, 0] > 0.5, jobs=2, cache_gb=0, **grid)
json.dump({
    "light": light, "same state": state() == before, "same threads": set(threads().values()) == set(pools.values()),
    "no process": not started_alone, "spawned": "os.fork" not in started and bool(started),
    "same result": spawned.metrics == alone.metrics, "no mlflow": not {"mlflow", "dvc"} & set(sys.modules),
}, sys.stdout)
"""


def test_a_call_leaves_no_trace_and_works_under_spawn_with_no_guard(tmp_path, monkeypatch):
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        monkeypatch.setenv(name, "2")
    (tmp_path / "script.py").write_text(GUEST)
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True)
    assert done.stderr == ""
    assert [name for name, holds in json.loads(done.stdout).items() if not holds] == []
    written = {file.parent.relative_to(tmp_path).as_posix() for file in tmp_path.rglob("*") if file.is_file()}
    assert written == {".", ".evenhand/fits"}
