import json
import multiprocessing
import os
import signal
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import mlflow
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mlflow import MlflowClient

from evenhand.errors import UserError
from evenhand.files import read_csv
from evenhand.project.tracking import store
from evenhand.project.tracking.describing import describe, safe_names
from evenhand.project.tracking.recorder import record
from evenhand.project.tracking.ui import open_ui

CELLS, SCORED = 8, 6  # majority and knn take no class weights
forks = pytest.mark.skipif(sys.platform != "linux", reason="forks")


@pytest.fixture
def study(shared_study):
    return shared_study


@pytest.fixture
def described(study):
    return describe(study.comparison, study.paths, study.execution)


def test_a_comparison_is_recorded_in_full_and_once(study, home, capsys, monkeypatch):
    with monkeypatch.context() as as_a_user_has_it:
        as_a_user_has_it.delenv("MLFLOW_SQLALCHEMYSTORE_POOLCLASS")
        for jobs in (2, 1):
            home.track(study, jobs=jobs)
            assert sorted(file.name for file in home.path.iterdir()) == [".evenhand", "mlartifacts", "mlflow.db"]
    assert capsys.readouterr().err == ""
    assert list(Path.cwd().iterdir()) == [home.path]
    parent, cells = home.assert_recorded_once()
    assert len(cells) == CELLS
    assert len(home.client.search_model_versions()) == 1
    assert parent.data.metrics["test_f1_macro"] == study.verdict.test.scores["f1_macro"]
    assert parent.data.tags["data_hash"] == study.comparison.prepared.digest
    assert parent.inputs.dataset_inputs[0].dataset.name == "orders"
    uploaded = {file.path for file in home.client.list_artifacts(parent.info.run_id)}
    written = {file.name for file in study.paths.reports.iterdir() if file.suffix != ".parquet"}
    assert uploaded == written - {"plots"} | {"champion"}

    cell = cells["xgboost + class_weight"]
    by_class = study.comparison.evaluation.per_class.set_index(["model", "remedy", "class"])
    assert cell.data.metrics["f1_macro"] == study.board.loc["xgboost+class_weight", "f1_macro"]
    assert cell.data.metrics["class_recall/gt_50K"] == by_class.loc[("xgboost", "class_weight", ">50K"), "recall"]
    depth = study.comparison.settings.model["xgboost"].parameters["max_depth"]
    assert (cell.data.params["xgboost.max_depth"], cell.data.tags["family"]) == (str(depth), "boosting")
    file = Path(home.client.download_artifacts(cell.info.run_id, "confusion_matrix.csv", str(home.path)))
    matrix = study.comparison.evaluation.confusions["xgboost+class_weight"]
    assert read_csv(file).iloc[:, 1:].to_numpy().tolist() == matrix.tolist()
    assert "'=1+1" in file.read_text(encoding="utf-8")


def test_a_run_without_test_rows_has_no_test_scores(study):
    comparison = replace(study.comparison, verdict=replace(study.verdict, test=None))
    metrics = describe(comparison, study.paths, study.execution).parent.metrics
    assert "expected_f1_macro" in metrics
    assert not [name for name in metrics if name.startswith("test_")]


def test_the_git_commit_is_a_tag(study, tmp_path):
    git = ["git", "-C", tmp_path, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    subprocess.run([*git, "init", "-q"], check=True)
    subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", "Start"], check=True)
    tags = describe(study.comparison, study.paths, study.execution.model_copy(update={"home": tmp_path})).parent.tags
    assert tags["mlflow.source.git.commit"] == subprocess.check_output([*git, "rev-parse", "HEAD"]).decode().strip()


def test_each_saved_view_ranks_one_table(study, home):
    other = replace(
        study, comparison=replace(study.comparison, prepared=replace(study.comparison.prepared, digest="1"))
    )
    for each in (study, other):
        home.track(each, paths=study.paths)
    experiment = home.client.get_experiment_by_name("evenhand")
    views = [json.loads(view) for key, view in experiment.tags.items() if "ViewState" in key]
    filters = [json.loads(view["state"])["searchFilter"] for view in views]
    shown = [home.client.search_runs([experiment.experiment_id], query) for query in filters]
    assert [len({run.data.tags["data_hash"] for run in runs}) for runs in shown] == [1, 1]
    assert sum(map(len, shown)) == 2 * SCORED


def test_a_deleted_experiment_stays_deleted_and_runs_go_on(study, home):
    home.track(study)
    home.client.delete_experiment(home.client.get_experiment_by_name("evenhand").experiment_id)
    home.track(study)
    home.assert_recorded_once("evenhand-2")
    assert home.client.get_experiment_by_name("evenhand").lifecycle_stage == "deleted"


def test_a_moved_project_keeps_its_artifacts_and_models(study, home, tmp_path, orders, monkeypatch):
    home.track(study)
    old, home.path = home.path, home.path.rename(tmp_path / "moved here")
    home.track(study, seed=1)
    assert not old.exists()
    assert [bool(home.client.list_artifacts(run.info.run_id)) for run in home.runs("cell")[:1]] == [True]
    assert all(Path(run.info.artifact_uri).match("moved%20here/mlartifacts/*/*") for run in home.runs("comparison"))
    monkeypatch.setenv("MLFLOW_TRACKING_URI", store.LocalStore.of(home.path).uri)
    assert home.holder() == 2
    assert len(mlflow.pyfunc.load_model("models:/orders/1").predict(orders)) == len(orders)


def killed_at(owner, name, call, work):
    """Does the work in a process that is killed when it makes that call for the given time."""

    def doomed():
        real, calls = getattr(owner, name), iter(range(1, call + 1))

        def counted(*arguments, **options):
            return os.kill(os.getpid(), signal.SIGKILL) if next(calls) == call else real(*arguments, **options)

        setattr(owner, name, counted)
        work()

    process = multiprocessing.get_context("fork").Process(target=doomed)
    process.start()
    process.join()
    assert process.exitcode == -signal.SIGKILL


@forks
def test_kills_while_making_the_store_and_while_logging_leave_one_whole_record(described, home):
    killed_at(store, "blank_store", 1, lambda: record(home.path, described))
    assert not (home.path / "mlflow.db").exists()
    killed_at(MlflowClient, "set_terminated", 3, lambda: record(home.path, described))
    assert sorted(run.info.status for run in home.runs("cell")) == ["FINISHED", "FINISHED", "RUNNING"]
    record(home.path, described)
    _, cells = home.assert_recorded_once()
    assert sum(len(home.client.get_metric_history(run.info.run_id, "f1_macro")) for run in cells.values()) == SCORED


@forks
def test_two_first_runs_at_once_share_one_store(described, home):
    both = [multiprocessing.get_context("fork").Process(target=record, args=(home.path, described)) for _ in range(2)]
    for step in ("start", "join"):
        for process in both:
            getattr(process, step)()
    assert [process.exitcode for process in both] == [0, 0]
    assert len(home.assert_recorded_once()[1]) == CELLS


def test_a_failed_upload_leaves_the_scores_and_nothing_running(study, home, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "boto3", None)
    with store.LocalStore.of(home.path).opened() as client:
        client.create_experiment("evenhand", "s3://no-such-bucket/runs")
    home.track(study)
    assert "boto3" in capsys.readouterr().err
    assert [run.info.status for run in home.runs("comparison")] == ["FAILED"]
    assert [run.info.status for run in home.runs("cell")] == ["FINISHED"] * CELLS
    assert sum("f1_macro" in run.data.metrics for run in home.runs("cell")) == SCORED
    assert not home.client.search_registered_models()


def users_store(file, older):
    """One that MLflow made for the user. An older one lacks the newest tables, and MLflow would add them."""
    file.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(file)) as connection:
        store.blank_store().backup(connection)
        if older:
            connection.executescript("DROP TABLE webhooks; UPDATE alembic_version SET version_num = '770bee3ae1dd'")
    return file.read_bytes()


def test_a_users_older_store_is_left_alone_and_runs_go_beside_it(study, home, capsys):
    before = users_store(home.path / "mlflow.db", older=True)
    with pytest.raises(UserError, match="Run a comparison"):
        open_ui(home.path, 0)
    home.track(study)
    assert "in evenhand-mlflow.db" in capsys.readouterr().out
    home.assert_recorded_once()
    assert (home.path / "mlflow.db").read_bytes() == before


def test_a_users_current_store_is_shared(study, home):
    users_store(home.path / "mlflow.db", older=False)
    home.track(study)
    home.assert_recorded_once()
    assert not (home.path / "evenhand-mlflow.db").exists()


def test_an_older_database_named_in_the_environment_is_left_alone(study, home, tmp_path, monkeypatch, capsys):
    before = users_store(tmp_path / "theirs.db", older=True)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "sqlite:///theirs.db")
    home.track(study)
    assert "another version of MLflow" in capsys.readouterr().err
    assert (tmp_path / "theirs.db").read_bytes() == before


def test_a_damaged_store_is_reported_and_left_alone(study, home, capsys):
    home.path.mkdir()
    (home.path / "mlflow.db").write_bytes(b"not a database" * 100)
    home.track(study)
    assert "MLflow did not record this run" in capsys.readouterr().err
    assert (home.path / "mlflow.db").read_bytes() == b"not a database" * 100


def test_a_server_that_is_down_costs_nothing_and_gets_the_run_later(study, home, port, started, monkeypatch, capsys):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://someone:secret@127.0.0.1:{port}")
    home.track(study, command="dvc repro")
    said = capsys.readouterr()
    assert f"no answer from http://127.0.0.1:{port}" in said.err
    assert "dvc repro --force --single-item track" in said.err
    assert "Champion: " in said.out

    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{port}")
    users_store(Path("server.db"), older=False)
    options = ("--backend-store-uri", "sqlite:///server.db", "--host", "127.0.0.1", "--port", port, "--workers", 1)
    with started("mlflow", "server", *options, port=port):
        home.track(study)
        home.track(study)
        assert capsys.readouterr().err == ""
        parent, cells = home.assert_recorded_once(client=MlflowClient())
        assert len(cells) == CELLS
        assert mlflow.artifacts.load_text(f"{parent.info.artifact_uri}/report.html").lower().startswith("<!doctype")
        assert mlflow.pyfunc.load_model("models:/orders@champion").metadata.signature
    assert not (home.path / "mlflow.db").exists()


def test_a_server_that_never_answers_is_given_up(study, home, monkeypatch, capsys):
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_TIMEOUT", "1")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{silent.getsockname()[1]}")
        home.track(study)
    assert "no answer from" in capsys.readouterr().err


CALLER = """
import gc, logging, os, evenhand, mlflow
import alembic.migration  # it and SQLAlchemy set up their own loggers when anyone imports them

def state():
    loggers = [logging.getLogger(name) for name in (None, "mine", "mlflow", "alembic", "sqlalchemy")]
    told = [(each.level, each.disabled, each.isEnabledFor(logging.ERROR), list(each.handlers)) for each in loggers]
    return told, dict(os.environ), gc.isenabled(), mlflow.get_tracking_uri(), mlflow.get_registry_uri()

result = evenhand.compare("table.csv", models=["softmax"], remedies=["none"], split={"folds": 2}, refits=1, jobs=1)
before = state()
result.track()
assert state() == before and mlflow.active_run() is None
logging.disable()
mlflow.set_tracking_uri("sqlite:///mlflow.db")
with mlflow.start_run() as mine:
    before = state()
    result.track()
    assert state() == before and mlflow.active_run() is mine
assert len(mlflow.search_runs(experiment_names=["evenhand"])) == 2
"""


def test_tracking_from_python_says_nothing_and_leaves_the_callers_mlflow_as_it_was(folder):
    folder.write_table()
    assert folder.call(sys.executable, "-c", CALLER) == ""


def test_any_labels_get_distinct_names_that_mlflow_accepts(home):
    @settings(max_examples=40, derandomize=True, deadline=None, database=None)
    @given(st.sets(st.text() | st.text("aA_2./<>=+ ", max_size=3)))
    def check(labels):
        names = safe_names(labels).values()
        assert len({name.casefold() for name in names}) == len(labels)
        client.log_batch(run_id, [mlflow.entities.Metric(f"class_f1/{name}", 1, 0, 0) for name in names])

    with store.LocalStore.of(home.path).opened() as client:
        run_id = client.create_run("0").info.run_id
        check()


@pytest.mark.skipif(os.name == "nt", reason="POSIX signals")
def test_the_ui_serves_the_report_and_stops_whole(study, home, port, started, eventually, gone):
    home.track(study)
    (parent,) = home.runs("comparison")
    with started("evenhand", "ui", "--port", port, port=port, cwd=home.path, stdout=subprocess.PIPE) as ui:
        assert ui.stdout.readline().decode().strip().endswith(f"viewStateShareKey={parent.data.tags['table']}")
        address = f"http://127.0.0.1:{port}/get-artifact?path=report.html&run_uuid={parent.info.run_id}"
        with build_opener(ProxyHandler({})).open(address) as response:
            assert response.read() == (study.paths.reports / "report.html").read_bytes()
        family = [child.pid for child in ui.children(recursive=True)]
        ui.send_signal(signal.SIGINT)
        eventually(lambda: all(map(gone, [ui.pid, *family])))


def test_the_ui_names_a_port_that_is_taken(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(UserError, match="--port"):
        open_ui(tmp_path, taken.getsockname()[1])
