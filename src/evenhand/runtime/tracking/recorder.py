"""Records comparisons in MLflow without importing it.

MLflow takes seconds to import and to make its store, so it works in a process of its own, beside the stages.
That also keeps its faults, its logging and its global state out of the run.
"""

import atexit
import os
import pickle
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

EXPERIMENT = "evenhand"
QUIET_ENVIRONMENT = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_LOGGING_LEVEL": "ERROR",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
}


@dataclass(frozen=True)
class RunRecord:
    name: str
    tags: dict[str, str]
    params: dict[str, str] = field(default_factory=dict)
    metrics: dict[str, float] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)  # small artifacts, by file name
    status: str = "FINISHED"


@dataclass(frozen=True)
class Comparison:
    identity: str  # equal for the same settings, data and results, which are recorded once
    parent: RunRecord
    cells: list[RunRecord]
    data_name: str
    data_digest: str
    data_path: str
    sweep: str | None
    reports: list[Path]
    champion: Path
    moves_alias: bool


@dataclass(frozen=True)
class Job:
    """Each job takes up where any earlier one stopped, be it of this run or of one that was killed."""

    home: Path
    comparison: Comparison | None = None  # without one, only open the store
    finish: bool = False  # otherwise log the cells and leave the rest
    server: str | None = field(default_factory=lambda: os.environ.get("MLFLOW_TRACKING_URI") or None)
    experiment: str = field(default_factory=lambda: os.environ.get("MLFLOW_EXPERIMENT_NAME") or EXPERIMENT)


class TrackingError(Exception):
    """MLflow did not record the comparison."""


def warm_up(home: Path) -> None:
    """Start importing MLflow and making its store. Returns at once."""
    _recorder.send(Job(home.resolve()))


def begin(home: Path, comparison: Comparison) -> None:
    """Start logging the cells. Returns without waiting for that."""
    _recorder.send(Job(home.resolve(), comparison))


def record(home: Path, comparison: Comparison) -> None:
    _recorder.send(Job(home.resolve(), comparison, finish=True))
    _recorder.wait()


class _Recorder:
    """The process that holds MLflow. It answers only jobs that finish, and serves every run of this process."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        atexit.register(self.stop)

    def send(self, job: Job) -> None:
        if self._process is None or self._process.poll() is not None:
            self.stop()
            # -P: a user's own `mlflow.py` in the working directory must not be taken for the library.
            command = [sys.executable, "-P", "-m", "evenhand.runtime.tracking.program", str(os.getpid())]
            environment = os.environ | QUIET_ENVIRONMENT
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
        assert self._process.stdin
        with suppress(OSError):  # a dead process shows in `wait`
            self._process.stdin.write(pickle.dumps(job))
            self._process.stdin.flush()

    def wait(self) -> None:
        assert self._process and self._process.stdout
        try:
            fault = pickle.load(self._process.stdout)
        except EOFError:
            fault = f"its process ended with status {self._process.wait()}"
        except KeyboardInterrupt:
            self.stop()
            raise
        if fault:
            raise TrackingError(fault)

    def stop(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            with suppress(OSError), process:
                process.kill()


_recorder = _Recorder()
