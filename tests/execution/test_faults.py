"""Faults during training. Each must end in the leaderboard of an undisturbed run."""

import shutil

import psutil
import pytest

from evenhand.execution.cache import FitCache

GRID = ("models=[majority,softmax,knn,xgboost]", "remedies=[none,class_weight]")


def test_a_truncated_entry_costs_one_fit(shared_study, study_of_orders, tmp_path):
    shutil.copytree(shared_study.execution.home / ".evenhand", tmp_path / ".evenhand")
    entries = sorted(tmp_path.rglob("*.fit"))
    entries[0].write_bytes(entries[0].read_bytes()[:200])
    again = study_of_orders(*GRID, root=tmp_path)
    assert again.comparison.about_run()["fits"] == {"computed": 1, "reused": len(entries) - 1}
    assert again.board.equals(shared_study.board)


@pytest.mark.parametrize("engine", ["local", "dask"])
def test_a_worker_killed_midway_changes_nothing(shared_study, study_of_orders, engine, monkeypatch):
    bystanders, killed, put = set(psutil.Process().children()), [], FitCache.put

    def put_and_kill(*entry):
        if not killed:
            killed.append(max(set(psutil.Process().children()) - bystanders, key=lambda new: new.memory_info().rss))
            killed[0].kill()
        put(*entry)

    monkeypatch.setattr(FitCache, "put", put_and_kill)
    again = study_of_orders(*GRID, "jobs=2", f"engine={engine}")
    assert killed
    assert again.board.equals(shared_study.board)
