"""Tasks for the engines' tests, in a module that other processes can import."""

import multiprocessing
import os
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import sklearn.ensemble  # noqa: F401  (loads OpenMP)
from threadpoolctl import threadpool_info

from evenhand.execution.engines import open_engine
from evenhand.settings import EngineSettings, Execution


def load():
    return np.arange(100)


def work(shared, task):
    if task == "poison":
        psutil.Process().kill()
    if task == "bug":
        raise ZeroDivisionError("a bug")
    if isinstance(task, Path):  # dies the first time only
        if not task.exists():
            task.touch()
            psutil.Process().kill()
        return "survived"
    return int(shared[task]) ** 2


def threads(shared, task):
    return {pool["num_threads"] for pool in threadpool_info()}


def clock(shared, task):
    return time.time_ns(), os.getpid()


def hang(shared, task):
    os.write(1, f"{os.getpid()}\n".encode())
    time.sleep(600)


def execution(kind, jobs=2):
    multiprocessing.set_start_method("spawn" if kind == "spawn" else None, force=True)
    return Execution(jobs=jobs, engine=EngineSettings(name="dask" if kind == "dask" else "local"))


def squares(kind):
    with open_engine(execution(kind), load()) as engine:
        return dict(engine.map(work, [2, 3]))


def hang_for_good(kind):
    with open_engine(execution(kind), load()) as engine:
        list(engine.map(hang, range(4)))


if __name__ == "__main__":
    import engine_tasks  # spawned workers find functions by their module's name

    engine_tasks.hang_for_good(sys.argv[1])
