"""What `evenhand init` of 0.1.0 wrote. Its `dvc.yaml` has another name here, or DVC would take it for a pipeline."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from evenhand.project.tracking.store import LocalStore

OLD = Path(__file__).with_name("made_by_0_1_0")


def record_as_0_1_0(home):
    """Its store had no mark of an owner, and its registry no tags."""
    store = LocalStore.of(home)
    with store.opened() as client:
        location = store.artifacts.as_uri()
        tags = {"evenhand.artifacts": location, "mlflow.sharedViewState.leaderboard": "{}"}
        run = client.create_run(client.create_experiment("evenhand", location, tags), tags={"evenhand.identity": "1"})
        run_id = run.info.run_id
        client.log_metric(run_id, "expected_f1_macro", 0.6)
        about = {"target": "kind", "classes": {"no": 80, ">50K": 25, "010": 15}, "columns": {"width": "", "height": ""}}
        client.log_dict(run_id, about, "data.json")
        client.create_registered_model("table")
        client.create_model_version("table", f"{run.info.artifact_uri}/champion", run_id)
        client.set_registered_model_alias("table", "champion", "1")
    with closing(sqlite3.connect(store.file)) as connection:
        connection.execute("PRAGMA application_id = 0")
    (home / ".evenhand" / "new-store").mkdir()
    return run_id


def test_it_reproduces_unedited_and_keeps_its_history_even_after_a_move(home, folder_at, tmp_path):
    first = shutil.copytree(OLD, tmp_path / "first place")
    (first / "dvc.yaml.fixture").rename(first / "dvc.yaml")
    old_run = record_as_0_1_0(first)
    project = folder_at(first.rename(home.path))
    project.write_table("data/raw/table.csv")
    project.call("git", "init")
    project.call("dvc", "init")
    assert "version 2 of table is now models:/table@champion, in place of version 1" in project.call("dvc", "repro")
    assert (project / "params.yaml").read_bytes() == (OLD / "params.yaml").read_bytes()
    assert "failed" not in (project / "reports/leaderboard.csv").read_text(encoding="utf-8")
    assert [file.path for file in home.client.list_artifacts(old_run)] == ["data.json"]
    assert "mlflow.sharedViewState.leaderboard" not in home.client.get_experiment_by_name("evenhand").tags
    assert not first.exists()
