import os
import shutil
import signal
import socket
import sqlite3
import subprocess
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import mlflow
import pytest
from evenhand.stages import track
from hypothesis import given, settings
from hypothesis import strategies as st
from mlflow import MlflowClient
from mlflow.utils.validation import _validate_metric_name

from evenhand.errors import UserError
from evenhand.files import read_csv, read_json, write_csv, write_json
from evenhand.project.paths import Paths
from evenhand.project.tracking import recorder
from evenhand.project.tracking.records import describe, read_leaderboard, safe_names
from evenhand.project.tracking.store import LocalStore
from evenhand.project.tracking.ui import open_ui

CELLS = 8


@pytest.fixture(autouse=True)
def no_server(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)  # MLflow's own client leaves folders in the working directory
    for name in ("MLFLOW_TRACKING_URI", "MLFLOW_EXPERIMENT_NAME"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def home(tmp_path):
    return tmp_path / "projet été 100% #1"


def tracked(study, home, root=None, seed=0, **execution):
    changed = study.settings.model_copy(update={"seed": seed})
    track.run(changed, Paths(root or study.paths.root, home), study.execution.model_copy(update=execution))


def client_of(home):
    return MlflowClient(LocalStore(home).uri)


def runs(client, kind, experiment="evenhand"):
    return client.search_runs([client.get_experiment_by_name(experiment).experiment_id], f"tags.kind = '{kind}'")


def champion_run(client):
    return client.get_model_version_by_alias("orders", "champion").run_id


def assert_recorded_once(client, experiment="evenhand"):
    (parent,) = runs(client, "comparison", experiment)
    cells = runs(client, "cell", experiment)
    assert len({cell.info.run_name for cell in cells}) == len(cells) > 0
    assert {run.info.status for run in [parent, *cells]} == {"FINISHED"}
    assert {cell.data.tags["mlflow.parentRunId"] for cell in cells} == {parent.info.run_id}
    assert champion_run(client) == parent.info.run_id
    return parent, {cell.info.run_name: cell for cell in cells}


def test_a_comparison_is_recorded_in_full_and_once(study, home, capsys):
    track.begin(study.settings, Paths(study.paths.root, home), study.execution)
    for _ in range(2):
        tracked(study, home)
    assert capsys.readouterr().err == ""
    assert sorted(file.name for file in home.iterdir()) == [".evenhand", "mlartifacts", "mlflow.db"]
    client = client_of(home)
    parent, cells = assert_recorded_once(client)
    assert len(cells) == CELLS
    assert len(client.search_model_versions()) == 1
    champion = read_json(study.paths.reports / "metrics.json")["champion"]
    assert parent.data.metrics["test_f1_macro"] == champion["test"]["f1_macro"]
    assert parent.data.tags["data_hash"] == read_json(study.paths.reports / "data.json")["digest"]
    assert parent.inputs.dataset_inputs[0].dataset.name == "orders"
    assert {"report.html", "champion"} <= {file.path for file in client.list_artifacts(parent.info.run_id)}

    cell = cells["xgboost + class_weight"]
    row = read_leaderboard(study.paths).set_index(["model", "remedy"]).loc["xgboost", "class_weight"]
    by_class = read_csv(study.paths.reports / "per_class.csv", ["class"]).set_index(["model", "remedy", "class"])
    assert cell.data.metrics["f1_macro"] == row["f1_macro"]
    assert cell.data.metrics["class_recall/gt_50K"] == by_class.loc[("xgboost", "class_weight", ">50K"), "recall"]
    assert cell.data.params["xgboost.max_depth"] == str(study.settings.model["xgboost"].parameters["max_depth"])
    assert cell.data.tags["family"] == "boosting"
    matrix = read_csv(Path(client.download_artifacts(cell.info.run_id, "confusion_matrix.csv", str(home))))
    confusions = read_json(study.paths.evaluation / "confusions.json")
    assert matrix.iloc[:, 1:].to_numpy().tolist() == confusions["xgboost+class_weight"]
    assert "'=1+1" in (home / "confusion_matrix.csv").read_text(encoding="utf-8")


def test_the_git_commit_is_a_tag(study, tmp_path):
    git = ["git", "-C", tmp_path, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    subprocess.run([*git, "init", "-q"], check=True)
    subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", "Start"], check=True)
    tags = describe(study.settings, Paths(study.paths.root, tmp_path), study.execution).parent.tags
    assert tags["mlflow.source.git.commit"] == subprocess.check_output([*git, "rev-parse", "HEAD"]).decode().strip()


def test_only_the_workspaces_own_runs_move_the_alias(study, home):
    tracked(study, home)
    client = client_of(home)
    first = champion_run(client)
    for seed in (1, 2):
        tracked(study, home, seed=seed, sweep="Anna's sweep", varied={"seed": str(seed)})
    queued = shutil.copytree(study.paths.root, home / ".dvc" / "tmp" / "exps" / "tmp1")
    tracked(study, home, root=queued, seed=3)
    assert champion_run(client) == first
    (sweep,) = runs(client, "sweep")
    jobs = [run for run in runs(client, "comparison") if run.data.tags.get("mlflow.parentRunId") == sweep.info.run_id]
    assert sorted(job.info.run_name for job in jobs) == ["orders: seed=1", "orders: seed=2"]
    tracked(study, home, seed=3)  # the queued experiment, applied
    assert client.get_run(champion_run(client)).data.params["seed"] == "3"
    assert len(runs(client, "comparison")) == 4


def test_a_deleted_experiment_stays_deleted_and_runs_go_on(study, home):
    tracked(study, home)
    client = client_of(home)
    client.delete_experiment(client.get_experiment_by_name("evenhand").experiment_id)
    tracked(study, home)
    assert_recorded_once(client, "evenhand-2")
    assert client.get_experiment_by_name("evenhand").lifecycle_stage == "deleted"


def test_a_moved_project_keeps_its_artifacts_and_models(study, home, tmp_path, orders, monkeypatch):
    tracked(study, home)
    moved = home.rename(tmp_path / "moved here")
    tracked(study, moved, seed=1)
    assert not home.exists()
    client = client_of(moved)
    assert [bool(client.list_artifacts(run.info.run_id)) for run in runs(client, "comparison")] == [True, True]
    monkeypatch.setenv("MLFLOW_TRACKING_URI", LocalStore(moved).uri)
    for model in ("models:/orders/1", "models:/orders@champion"):
        assert len(mlflow.pyfunc.load_model(model).predict(orders)) == len(orders)


def count_runs(home):
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{LocalStore(home).file.as_uri()}?mode=ro", uri=True)) as db:
        return db.execute("SELECT count(*) FROM runs").fetchone()[0]
    return 0


def test_kills_while_making_the_store_and_while_logging_leave_one_whole_record(study, home, eventually):
    comparison = describe(study.settings, study.paths, study.execution)
    cell = next(cell for cell in comparison.cells if cell.metrics)
    comparison = replace(comparison, cells=[replace(cell, name=f"cell {number}") for number in range(60)])
    recorder.begin(home, comparison)
    eventually(lambda: any(file.stat().st_size for file in home.glob(".evenhand/new-store/*.partial")))
    recorder._recorder.stop()
    assert not LocalStore(home).file.exists()
    recorder.begin(home, comparison)
    eventually(lambda: count_runs(home) > 2)
    recorder._recorder.stop()
    assert count_runs(home) < 61
    recorder.record(home, comparison)
    client = client_of(home)
    _, cells = assert_recorded_once(client)
    assert [len(client.get_metric_history(run.info.run_id, "f1_macro")) for run in cells.values()] == [1] * 60


def test_two_first_runs_at_once_share_one_store(study, home):
    comparison = describe(study.settings, study.paths, study.execution)
    recorders = [recorder._Recorder(), recorder._Recorder()]
    for own in recorders:
        own.send(recorder.Job(home, comparison, finish=True))
    for own in recorders:
        own.wait()
        own.stop()
    assert len(assert_recorded_once(client_of(home))[1]) == CELLS


def test_a_server_that_is_down_costs_nothing_and_gets_the_run_later(study, home, port, started, monkeypatch, capsys):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://someone:secret@127.0.0.1:{port}")
    tracked(study, home, command="dvc repro")
    said = capsys.readouterr()
    assert f"no answer from http://127.0.0.1:{port}" in said.err
    assert "dvc repro --force --single-item track" in said.err
    assert "Champion: " in said.out

    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{port}")
    options = ("--backend-store-uri", "sqlite:///server.db", "--host", "127.0.0.1", "--port", port, "--workers", 1)
    with started("mlflow", "server", *options, port=port):
        for _ in range(2):
            tracked(study, home)
        assert capsys.readouterr().err == ""
        parent, cells = assert_recorded_once(MlflowClient())
        assert len(cells) == CELLS
        assert mlflow.artifacts.load_text(f"{parent.info.artifact_uri}/report.html").lower().startswith("<!doctype")
        assert mlflow.pyfunc.load_model("models:/orders@champion").metadata.signature
    assert not LocalStore(home).file.exists()


def test_a_server_that_never_answers_is_given_up(study, home, monkeypatch, capsys):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{silent.getsockname()[1]}")
        tracked(study, home)
    assert "no answer from" in capsys.readouterr().err


def test_a_damaged_store_is_reported_and_left_alone(study, home, capsys):
    home.mkdir()
    (home / "mlflow.db").write_bytes(b"not a database" * 100)
    tracked(study, home)
    assert "MLflow did not record this run" in capsys.readouterr().err
    assert (home / "mlflow.db").read_bytes() == b"not a database" * 100


def test_the_closing_lines_hold_the_result_and_every_doubt(study, home, capsys):
    paths = Paths(shutil.copytree(study.paths.root, home), home)
    wanted = {"label": "NA", "measure": "recall", "minimum": 0.9, "test": 0.5, "met": False}
    verdict = {"weakest_class": {"label": ">50K", "f1": 0.25}, "beats_chance": False, "requirements": [wanted]}
    write_json(paths.verdict / "verdict.json", read_json(paths.verdict / "verdict.json") | verdict)
    findings = [{"message": "A leak.", "doubt": True}, {"message": "A trifle.", "doubt": False}]
    write_json(paths.reports / "data.json", read_json(paths.reports / "data.json") | {"findings": findings})
    cells = read_leaderboard(paths)
    cells.loc[(cells["model"] == "knn") & (cells["remedy"] == "none"), ["status", "note"]] = "failed", "no memory"
    write_csv(paths.reports / "leaderboard.csv", cells)
    tracked(study, home, root=home, out=Path("results"))
    said = capsys.readouterr().out
    test = read_json(paths.reports / "metrics.json")["champion"]["test"]
    for expected in (
        f"macro F1 {test['f1_macro']:.3f} (95% interval {test['f1_macro_low']:.3f} to {test['f1_macro_high']:.3f})",
        "Weakest class: >50K (F1 0.250)",
        "Required recall of 0.9 for NA: NOT met (0.500 on the test rows)",
        "no better than chance",
        "Doubt: A leak.",
        "Failed: knn+none: no memory",
        str(Path("results/reports/report.html")),
    ):
        assert expected in said
    assert "trifle" not in said
    assert [run.info.run_name for run in runs(client_of(home), "cell") if run.info.status == "FAILED"] == ["knn + none"]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.sets(st.text() | st.text("aA_2./<>=+ ", max_size=3)))
def test_any_labels_get_distinct_names_that_mlflow_accepts(labels):
    names = safe_names(labels).values()
    assert len({name.casefold() for name in names}) == len(labels)
    for name in names:
        _validate_metric_name(f"class_f1/{name}")


@pytest.mark.skipif(os.name == "nt", reason="POSIX signals")
def test_the_ui_serves_the_report_and_stops_whole(study, home, port, started, eventually, gone):
    tracked(study, home)
    (parent,) = runs(client_of(home), "comparison")
    with started("evenhand", "ui", "--port", port, port=port, cwd=home) as ui:
        address = f"http://127.0.0.1:{port}/get-artifact?path=report.html&run_uuid={parent.info.run_id}"
        with build_opener(ProxyHandler({})).open(address) as response:
            assert response.read() == (study.paths.reports / "report.html").read_bytes()
        family = [child.pid for child in ui.children(recursive=True)]
        ui.send_signal(signal.SIGINT)
        eventually(lambda: all(map(gone, [ui.pid, *family])))


def test_the_ui_names_what_stops_it(tmp_path):
    with pytest.raises(UserError, match="Run a comparison"):
        open_ui(tmp_path, 5000)
    (tmp_path / "mlflow.db").touch()
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(UserError, match="--port"):
        open_ui(tmp_path, taken.getsockname()[1])
