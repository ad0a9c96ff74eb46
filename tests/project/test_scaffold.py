import os
import shutil
import sys
from pathlib import Path

import pytest

from evenhand.cli import main


@pytest.mark.skipif(sys.platform == "win32", reason="links a Python into a folder")
def test_a_new_project_reproduces_with_no_environment_activated(folder, folder_at, tmp_path):
    folder.write_table("mes données.csv")
    folder.call("evenhand", "init", "new project", "--data", "mes données.csv", "--target", "kind")
    project = folder_at(folder / "new project")
    assert project.call("git", "status", "--porcelain") == ""
    tracked = project.call("git", "-c", "core.quotePath=false", "ls-files", "data").splitlines()
    assert tracked == ["data/raw/.gitignore", "data/raw/mes données.csv.dvc"]

    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "python").symlink_to(Path(sys.executable).resolve())  # outside the virtual environment
    project.environment["PATH"] = os.pathsep.join([str(tmp_path / "bin"), str(Path(shutil.which("git")).parent)])
    project.write("own.py", "from sklearn.naive_bayes import GaussianNB\n\nclass Mine(GaussianNB):\n    pass\n")
    project.write("conf/model/mine.yaml", "_target_: own.Mine\n")
    project.replace("params.yaml", "models: null", "models: mine")
    project.replace("params.yaml", "remedies: null", "remedies: none")
    assert "Champion: mine" in project.call("dvc", "repro")

    predict = ["predict", "models/champion", "../mes données.csv", "--out", "p.csv", "--trust", "own.Mine"]
    project.call("evenhand", *predict)
    assert len((project / "p.csv").read_text(encoding="utf-8").splitlines()) == 121


@pytest.mark.parametrize(
    ("target", "existing", "message"), [("knid", None, "'kind'"), ("kind", "params.yaml", "holds")]
)
def test_a_refusal_writes_nothing(folder, capsys, target, existing, message):
    folder.write_table()
    if existing:
        folder.write(f"new/{existing}", "mine")
    before = sorted(folder.path.rglob("*"))
    assert main(["init", "new", "--data", "table.csv", "--target", target]) == 2
    assert message in capsys.readouterr().err
    assert sorted(folder.path.rglob("*")) == before
