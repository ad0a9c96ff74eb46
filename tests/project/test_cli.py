import errno
import sys

import pytest
import yaml

from evenhand.cli import main
from evenhand.project.configuration.keys import DEFAULTS
from evenhand.project.location import BUNDLED

LEARNER_LIBRARIES = {"numpy", "pandas", "sklearn", "xgboost", "lightgbm", "imblearn", "mlflow"}


def imported_by(folder, *arguments):
    printed = folder.call(sys.executable, "-X", "importtime", "-m", "evenhand", *arguments)
    return {line.rpartition("|")[2].strip() for line in printed.splitlines() if line.startswith("import time:")}


@pytest.mark.parametrize("arguments", [["--help"], ["run", "--help"], ["stage", "configure"]])
def test_help_and_configure_import_no_learner_library(project, arguments):
    project.write("dvc.yaml", (BUNDLED / "dvc.yaml").read_text(encoding="utf-8"))
    imported = imported_by(project, *arguments)
    assert "evenhand.cli" in imported
    assert not imported & LEARNER_LIBRARIES


def test_help_lists_the_settings_and_a_users_model(folder, capsys):
    folder.write("conf/model/mine.yaml", "_target_: a.B\n")
    with pytest.raises(SystemExit):
        main(["run", "--help"])
    assert {"split.folds=5", "mine,"} <= set(capsys.readouterr().out.split())


def test_cfg_shows_the_settings_and_runs_nothing(folder, capsys):
    def shown(*arguments):
        assert main(["run", *arguments]) == 0
        return yaml.safe_load(capsys.readouterr().out)

    folder.write("elsewhere/model/mine.yaml", "_target_: a.B\ndepth: ${split.folds}\n")
    job = shown("models=mine", "--cfg", "job", "--config-dir", "elsewhere", "split.folds=3", "jobs=2", "--resolve")
    assert (job["data"]["path"], job["split"]["folds"], job["seed"], job["jobs"]) == ("???", 3, 0, 2)
    assert int(job["model"]["mine"]["depth"]) == 3
    assert shown("--cfg", "job", "-p", "split.folds") == 5
    assert "Joblib" in shown("--cfg", "hydra", "hydra/launcher=joblib")["hydra"]["launcher"]["_target_"]
    assert [path.name for path in folder.path.iterdir()] == ["elsewhere"]


@pytest.mark.parametrize(
    ("fault", "status", "message"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), 1, "disk is full"),
        (OSError("100000 requested and 5104 written"), 1, "disk is full"),
        (OSError(errno.EACCES, "Permission denied", "results"), 2, "Cannot use results"),
        (KeyboardInterrupt(), 130, "Interrupted"),
    ],
)
def test_a_fault_in_a_stage_ends_cleanly(folder, monkeypatch, capsys, fault, status, message):
    def fail(*_):
        raise fault

    monkeypatch.setattr("evenhand.comparison.run_comparison", fail)
    monkeypatch.setattr(sys, "path", list(sys.path))
    assert main(["run", "data.path=table.csv", "out=results"]) == status
    assert message in capsys.readouterr().err
    assert not list(folder.path.rglob("run-*"))


def test_a_users_report_stops_the_run_before_any_work(folder, capsys, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    folder.write("reports/report.md", "mine")
    assert main(["run", "data.path=absent.csv"]) == 2
    assert "did not write" in capsys.readouterr().err
    assert folder.contents(".") == {"reports/report.md": b"mine"}


def test_the_manual_has_every_setting():
    manual = (BUNDLED / "docs" / "settings.md").read_text(encoding="utf-8")
    assert [key for key in DEFAULTS if f"`{key}`" not in manual] == []
