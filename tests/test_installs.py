"""What an install brings. XGBoost has two builds that own the same files, so one would overwrite the other."""

import platform
import shlex
import shutil
import subprocess
import tomllib
from itertools import chain

import pytest
from packaging.requirements import Requirement

from evenhand import versions
from evenhand.project.location import BUNDLED

PROJECT = tomllib.loads((BUNDLED / "pyproject.toml").read_text(encoding="utf-8"))


def test_the_package_asks_for_the_usual_xgboost_on_every_route():
    lines = chain(PROJECT["project"]["dependencies"], *PROJECT["project"]["optional-dependencies"].values())
    wanted = [(each.name, each.marker) for each in map(Requirement, lines) if each.name.startswith("xgboost")]
    assert wanted == [("xgboost", None)]
    assert "xgboost" not in str(PROJECT["tool"]["uv"])  # `uv pip install .` would obey an override


@pytest.mark.skipif(platform.system() != "Linux" or not shutil.which("make"), reason="only Linux has the heavy build")
def test_make_leaves_out_every_gpu_library_of_the_lock():
    commands = subprocess.check_output(["make", "--dry-run", "--no-print-directory", "install"], cwd=BUNDLED, text=True)
    [sync] = [shlex.split(line) for line in commands.splitlines() if " sync " in line]
    locked = [package["name"] for package in tomllib.loads((BUNDLED / "uv.lock").read_text("utf-8"))["package"]]
    assert [name for name in locked if (name == "xgboost" or name.startswith("nvidia")) and name not in sync] == []
    assert PROJECT["dependency-groups"][sync[sync.index("--group") + 1]][0].startswith("xgboost-cpu")


@pytest.mark.parametrize("builds", [["xgboost"], ["xgboost-cpu"], ["xgboost", "xgboost-cpu"]])
def test_a_champion_needs_one_build_and_it_is_the_users(builds, monkeypatch):
    monkeypatch.setattr(versions, "_version", dict.fromkeys(builds, "3.0.0").get)
    assert versions.needed_for(["xgboost"]) == {builds[0]: "3.0.0"}
