import os
import socket
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

from evenhand.runtime.configuration.request import read_arguments, resolve
from evenhand.runtime.paths import Paths
from evenhand.runtime.project import Project
from evenhand.settings import Execution, Settings
from evenhand.stages.runner import run_stage

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"  # before any test imports it

IMPORTABLE = Path(__file__).parent / "importable"


@pytest.fixture
def importable(monkeypatch):
    """Lets this process and its children import the modules in `importable/`."""
    monkeypatch.syspath_prepend(IMPORTABLE)
    monkeypatch.setenv("PYTHONPATH", str(IMPORTABLE))


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture(scope="session")
def eventually():
    def eventually(condition):
        deadline = time.monotonic() + 180
        while not (value := condition()):
            assert time.monotonic() < deadline, "it never came true"
            time.sleep(0.05)
        return value

    return eventually


@pytest.fixture(scope="session")
def gone():
    def gone(pid):
        with suppress(psutil.NoSuchProcess):
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        return True

    return gone


@pytest.fixture
def started(eventually, tmp_path):
    """Runs `python -m ...` for the length of a block, first waiting until it listens on `port`."""

    @contextmanager
    def started(*arguments, port=None, **options):
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        light = {"PATH": path, "MLFLOW_DISABLE_TELEMETRY": "true", "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
        command = [sys.executable, "-m", *map(str, arguments)]
        with psutil.Popen(command, env=os.environ | light, **{"cwd": tmp_path} | options) as process:
            try:
                eventually(lambda: port is None or process.poll() is not None or _listens(port))
                yield process
            finally:
                with suppress(psutil.NoSuchProcess):
                    for member in [*process.children(recursive=True), process]:
                        with suppress(psutil.NoSuchProcess):
                            member.kill()

    return started


@dataclass
class Study:
    """A comparison whose stages ran in place."""

    settings: Settings
    paths: Paths
    execution: Execution

    def run(self, *stages, **changes):
        settings = self.settings.model_copy(update=changes)
        for stage in stages:
            run_stage(stage, settings.of_stage(stage), self.paths, self.execution)


@pytest.fixture(scope="session")
def orders():
    """A table with every kind of column, gaps, and labels that are easy to mangle."""
    random, rows = np.random.default_rng(0), 240
    label = random.permutation(np.repeat([0, 1, 2], [140, 60, 40]))
    words = np.array(["late", "box", "wet", "fine", "torn", "quick", "blue", "lost", "again", "thanks", "heavy"])
    return pd.DataFrame(
        {
            "id": [f"{number:05}" for number in range(rows)],
            "size [mm]": np.where(random.random(rows) < 0.05, np.nan, random.normal(label, 0.7).round(3)),
            "count": random.poisson(3 + 3 * label),
            "shop": random.choice([10, 20, 30], rows),
            "colour": random.choice(["red", "grün", "blue"], rows),
            "paid": random.random(rows) < 0.2 + 0.3 * label,
            "day": (pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 300, rows), "D")).astype(str),
            "remark": [" ".join(random.choice(words, 7)) for _ in range(rows)],
            "outcome": np.array(["NA", ">50K", "=1+1"])[label],
        }
    )


@pytest.fixture(scope="session")
def study_of(orders, tmp_path_factory):
    def study_of(*overrides, target="outcome", drop="[id]"):
        root = tmp_path_factory.mktemp("study")
        orders.to_csv(root / "orders.csv", index=False, encoding="utf-8")
        data = [
            f"data.path={root / 'orders.csv'}",
            f"data.target={target}",
            "data.categorical=[shop]",
            f"data.drop={drop}",
        ]
        arguments = read_arguments([*data, "split.folds=2", "jobs=1", *overrides])
        request = resolve(Project.around(root), arguments, "evenhand run")
        study = Study(request.settings, Paths(root, root), request.execution)
        study.run("prepare", "split", "resample", "train", "evaluate")
        return study

    return study_of


@pytest.fixture(scope="session")
def study(study_of):
    """Tests share it, so they copy what they change."""
    study = study_of("models=[majority,softmax,knn,xgboost]", "remedies=[none,class_weight]")
    study.run("champion", "report")
    return study


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
