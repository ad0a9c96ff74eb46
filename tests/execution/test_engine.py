import multiprocessing
import os
import signal
import subprocess
import sys

import joblib
import psutil
import pytest
from joblib.externals.loky import get_reusable_executor

from evenhand.errors import UserError
from evenhand.execution import cluster, engines
from evenhand.execution.engines import open_engine, worker_count
from evenhand.execution.workers import Crashed
from evenhand.settings import EngineSettings, Execution

LOCAL = ["fork", "spawn"] if sys.platform == "linux" else ["spawn"]


@pytest.fixture
def tasks(importable, monkeypatch):
    import engine_tasks

    yield engine_tasks
    multiprocessing.set_start_method(None, force=True)  # the tasks change it


def on_cluster(port):
    return Execution(engine=EngineSettings(name="dask", address=f"tcp://127.0.0.1:{port}"))


@pytest.mark.parametrize("kind", [*LOCAL, "dask"])
def test_one_pool_serves_many_maps_and_outlives_its_workers(tasks, kind, tmp_path, eventually, gone):
    with open_engine(tasks.execution(kind), tasks.load()) as engine:
        assert dict(engine.map(tasks.work, range(100))) == {n: n * n for n in range(100)}
        assert dict(engine.map(tasks.threads, [0])) == {0: {1}}
        results = dict(engine.map(tasks.work, [2, tmp_path / "died", "poison", 3]))
        assert isinstance(results.pop(2), Crashed)
        assert results == {0: 4, 1: "survived", 3: 9}
        with pytest.raises(ZeroDivisionError, match="a bug"):
            list(engine.map(tasks.work, ["bug", 1, 2]))
        workers = {pid for _, (_, pid) in engine.map(tasks.clock, range(4))}
    assert os.getpid() not in workers
    eventually(lambda: all(map(gone, workers)))


def test_a_local_cluster_that_has_lost_every_worker_is_started_again(tasks, monkeypatch):
    monkeypatch.setitem(cluster.LOCAL_CONFIG, "distributed.scheduler.no-workers-timeout", "0.5s")
    with open_engine(tasks.execution("dask", jobs=1), tasks.load()) as engine:
        assert dict(engine.map(tasks.work, [2])) == {0: 4}
        local = engine._call.client.cluster
        local.sync(local.workers[0].close)
        assert dict(engine.map(tasks.work, [3, 4])) == {0: 9, 1: 16}


def test_tasks_start_in_order(tasks):
    with open_engine(Execution(jobs=1), tasks.load()) as engine:
        assert [index for index, _ in engine.map(tasks.clock, range(20))] == list(range(20))


@pytest.mark.parametrize("kind", [*LOCAL, "dask"])
def test_nothing_starts_without_a_task(tasks, kind):
    before = psutil.Process().children()
    with open_engine(tasks.execution(kind), None) as engine:
        assert list(engine.map(tasks.work, [])) == []
        assert psutil.Process().children() == before


@pytest.mark.skipif(os.name == "nt", reason="POSIX signals")
@pytest.mark.parametrize("kind", [*LOCAL, "dask"])
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_no_worker_outlives_the_run(tasks, kind, ending, started, eventually, gone):
    with started("engine_tasks", kind, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        busy = {int(parent.stdout.readline()) for _ in range(2)}
        family = {child.pid for child in parent.children(recursive=True)}
        assert busy <= family
        parent.send_signal(getattr(signal, ending))
        eventually(lambda: all(map(gone, {parent.pid, *family})))


def test_it_works_inside_joblib_workers(tasks):
    get_reusable_executor().shutdown()  # workers left by another test could not import the tasks
    kinds = [*LOCAL, "dask"]
    assert joblib.Parallel(2)(joblib.delayed(tasks.squares)(kind) for kind in kinds) == [{0: 4, 1: 9}] * len(kinds)


def test_negative_jobs_count_back_from_the_cores(monkeypatch):
    monkeypatch.setattr(engines, "cpu_count", lambda: 4)
    assert [worker_count(jobs) for jobs in (-1, -2, -9, 3)] == [4, 3, 1, 3]


def test_a_real_cluster_gives_the_same_results_after_losing_a_worker(tasks, port, started, tmp_path):
    scheduler = ("dask", "scheduler", "--host", "127.0.0.1", "--port", port, "--no-dashboard")
    worker = ("dask", "worker", f"tcp://127.0.0.1:{port}", "--host", "127.0.0.1", "--nthreads", 1, "--no-nanny")
    no_pages = ("--dashboard-address", "127.0.0.1:0")
    with (
        started(*scheduler, *no_pages, port=port),
        started(*worker, *no_pages),
        started(*worker, *no_pages),
        open_engine(on_cluster(port), tasks.load()) as engine,
    ):
        results = dict(engine.map(tasks.work, [*range(50), tmp_path / "died", *range(51, 100)]))
        assert dict(engine.map(tasks.work, [7])) == {0: 49}
    assert results == {n: n * n for n in range(100)} | {50: "survived"}


def test_an_absent_scheduler_is_a_clear_error(tasks, port, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with pytest.raises(UserError, match="No Dask scheduler"), open_engine(on_cluster(port), tasks.load()) as engine:
        list(engine.map(tasks.work, [1]))


def test_a_missing_dask_is_a_clear_error(tasks, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(UserError, match="pip install distributed"), open_engine(tasks.execution("dask"), tasks.load()):
        pass
