"""Faults during the real train stage. Each must end in the leaderboard of an undisturbed run."""

import shutil
from dataclasses import replace

import psutil
import pytest

from evenhand.runtime.cache import FitCache
from evenhand.runtime.paths import Paths
from evenhand.runtime.stage_files.journal import run_record
from evenhand.settings import EngineSettings, Execution


@pytest.fixture
def again(study, tmp_path):
    root = shutil.copytree(study.paths.root, tmp_path / "again")
    shutil.rmtree(root / "data" / "scores")
    return replace(study, paths=Paths(root, root))


def leaderboard(study):
    return (study.paths.reports / "leaderboard.csv").read_bytes()


def test_a_truncated_entry_costs_one_fit(study, again):
    entries = sorted(again.paths.cache.glob("*.fit"))
    entries[0].write_bytes(entries[0].read_bytes()[:200])
    again.run("train", "evaluate")
    assert run_record(again.paths)["fits"] == {"computed": 1, "reused": len(entries) - 1}
    assert leaderboard(again) == leaderboard(study)


@pytest.mark.parametrize("engine", ["local", "dask"])
def test_a_worker_killed_midway_changes_nothing(study, again, engine, monkeypatch):
    shutil.rmtree(again.paths.cache)
    bystanders, killed, put = set(psutil.Process().children()), [], FitCache.put

    def put_and_kill(*entry):
        if not killed:
            killed.append(max(set(psutil.Process().children()) - bystanders, key=lambda new: new.memory_info().rss))
            killed[0].kill()
        put(*entry)

    monkeypatch.setattr(FitCache, "put", put_and_kill)
    replace(again, execution=Execution(jobs=2, engine=EngineSettings(name=engine))).run("train", "evaluate")
    assert killed
    assert leaderboard(again) == leaderboard(study)
