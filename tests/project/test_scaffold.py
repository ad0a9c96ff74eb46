"""Projects made by `evenhand init`, under the real DVC."""

import json
import re
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest

from evenhand.cli import main

OWN = "from sklearn.naive_bayes import GaussianNB\nimport helper, library\n\nclass Mine(GaussianNB):\n    pass\n"
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="makes links")


def stages_run(printed):
    return re.findall(r"Running stage '(\w+)'", printed)


def stale(project):
    return list(json.loads(project.call("dvc", "status", "--json")))


def install_library(top, version):
    shutil.rmtree(top / "site-packages", ignore_errors=True)
    about = f"library-{version}.dist-info"
    top.write("site-packages/library.py", "")
    top.write(f"site-packages/{about}/METADATA", f"Name: library\nVersion: {version}\n")
    top.write(f"site-packages/{about}/RECORD", f"library.py,,\n{about}/METADATA,,\n")


@pytest.fixture(scope="module")
def made(tmp_path_factory, folder_at):
    """With the user's own class, a library that it needs, and a test table that was replaced before the first run.

    No environment is activated, and the only Python on the PATH is a `python3` without Evenhand.
    """
    top = folder_at(tmp_path_factory.mktemp("init"))
    for name in ("mes données.csv", "test.csv"):
        top.write_table(name)
    top.call("evenhand", "init", "new project", "--data", "mes données.csv", "data.test_path=test.csv")
    project = folder_at(top / "new project")
    project.fresh = project.call("git", "status", "--porcelain")
    (top / "bin").mkdir()
    for name, program in (("python3", sys.executable), ("git", shutil.which("git"))):
        (top / "bin" / name).symlink_to(Path(program).resolve())
    install_library(top, version=1)
    project.environment |= {"PATH": str(top / "bin"), "PYTHONPATH": str(top / "site-packages"), "SHELL": "/bin/sh"}
    for name, text in {"own.py": OWN, "helper.py": "", "conf/model/mine.yaml": "_target_: own.Mine\n"}.items():
        project.write(name, text)
    for old, new in {
        "models: null": "models: mine",
        "remedies: null": "remedies: none",
        "folds: 5": "folds: 2",
    }.items():
        project.replace("params.yaml", old, new)
    project.replace("params.yaml", "jobs: -1", "jobs: 1")
    project.write("data/raw/test.csv", "width,height,kind\n0,0,no\n0.1,0,no\n2,0,>50K\n0,2,010\n")
    project.printed = project.call("dvc", "repro")
    return project


@pytest.fixture
def mine(made, tmp_path):
    with made.borrowed(tmp_path / "spare"):
        yield made


def test_a_new_project_is_committed_and_reproduces(made):
    assert made.fresh == ""
    tracked = made.call("git", "-c", "core.quotePath=false", "ls-files", "data").splitlines()
    assert tracked == ["data/raw/.gitignore", "data/raw/mes données.csv.dvc", "data/raw/test.csv.dvc"]
    assert "Champion: mine" in made.printed
    assert stale(made) == []


@pytest.mark.parametrize(("file", "stage"), [("helper.py", "train"), ("data/raw/test.csv", "prepare")])
def test_an_edit_to_the_users_code_or_test_table_is_noticed(mine, file, stage):
    with (mine / file).open("a", encoding="utf-8") as text:
        text.write("\n")
    assert stages_run(mine.call("dvc", "repro", "configure")) == ["configure"]
    assert stage in stale(mine)


def test_an_upgrade_is_noticed(mine, folder_at):
    top = folder_at(mine.path.parent)
    install_library(top, version=2)
    try:
        assert stale(mine) == ["configure"]
        mine.call("dvc", "repro", "configure")
        assert stale(mine) == ["train", "champion"]
    finally:
        install_library(top, version=1)


def test_a_copy_that_lost_its_links_makes_them_again(made, folder):
    shutil.copytree(made.path, folder.path, dirs_exist_ok=True)
    folder.environment = made.environment
    assert stale(folder) == ["configure"]


def test_a_colleague_pulls_the_test_table_that_the_scores_came_from(mine, folder_at, tmp_path):
    mine.call("git", "add", ".")
    mine.call("git", "commit", "--message", "First results")
    mine.write(
        ".dvc/config.local", shelf := f"[core]\nremote = shelf\n['remote \"shelf\"']\nurl = {tmp_path / 'shelf'}\n"
    )
    mine.call("dvc", "push")
    clone = folder_at(tmp_path / "clone")
    clone.environment["PYTHONPATH"] = mine.environment["PYTHONPATH"]
    clone.call("git", "clone", str(mine.path), ".")
    clone.write(".dvc/config.local", shelf)
    clone.call("dvc", "pull")
    assert clone.contents("reports", "models", "data/raw") == mine.contents("reports", "models", "data/raw")
    assert stages_run(clone.call("dvc", "repro")) == ["configure"]


def test_a_folder_of_parquet_parts_is_copied(folder):
    folder.write_table()
    pd.read_csv("table.csv", dtype={"kind": str}).assign(town=["a", "b"] * 60).to_parquet(
        "parts", partition_cols=["town"]
    )
    assert main(["init", "new", "--data", "parts", "--target", "kind"]) == 0
    assert sorted(path.name for path in (folder / "new/data/raw/parts").iterdir()) == ["town=a", "town=b"]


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
