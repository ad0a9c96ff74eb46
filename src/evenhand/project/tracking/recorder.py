"""Records a comparison in MLflow, which is imported only then."""

import logging
import os
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from evenhand.execution.aside import Aside
from evenhand.guest import leaving_no_trace
from evenhand.project.process import importing
from evenhand.project.tracking.records import POOL_VARIABLE, ComparisonRecord

if TYPE_CHECKING:
    from evenhand.project.tracking.runs import Runs

QUIET_ENVIRONMENT = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
}


class TrackingError(Exception):
    """MLflow did not record the comparison."""


class Recorder:
    """With more than one job, a process of its own gets MLflow ready while the comparison runs."""

    def __init__(self, home: Path, jobs: int) -> None:
        self._home, self._aside = home, Aside(jobs)
        self._aside.start(partial(_get_ready, home, os.getpid()))

    def record(self, comparison: ComparisonRecord, save: Callable[[], None]) -> list[str]:
        """`save` writes the outputs, while the scores are logged. Says what was done."""
        self._aside.start(partial(_record_scores, self._home, comparison))
        save()
        self._aside.wait()
        self._aside.start(partial(_record_outputs, self._home, comparison))
        return self._aside.wait()

    def close(self) -> None:
        """The process ends with the store open. SQLite makes it one file again when its last connection closes."""
        self._aside.close()
        for log in self._home.glob("*mlflow.db-wal"):
            with suppress(sqlite3.Error), closing(sqlite3.connect(log.with_suffix(".db"))) as connection:
                connection.execute("PRAGMA schema_version").fetchall()


def record(home: Path, comparison: ComparisonRecord) -> list[str]:
    """Takes up where any earlier attempt stopped, and says what was done."""
    _record_scores(home, comparison)
    return _record_outputs(home, comparison)


def _get_ready(home: Path, caller: int) -> None:
    """The slow part, which changes nothing on disk. A fault in it shows again when the comparison is recorded."""
    if os.getpid() == caller:
        return
    os.environ.setdefault(POOL_VARIABLE, "QueuePool")  # a pool is a third quicker, and this one ends with the process
    with suppress(Exception), quietly(), importing():
        import evenhand.project.tracking.runs  # noqa: F401
        from evenhand.project.tracking.store import LocalStore, blank_store

        if not (os.environ.get("MLFLOW_TRACKING_URI") or LocalStore.of(home).exists):
            blank_store()


def _record_scores(home: Path, comparison: ComparisonRecord) -> None:
    with _runs(home) as runs:
        runs.log_scores(comparison)


def _record_outputs(home: Path, comparison: ComparisonRecord) -> list[str]:
    with _runs(home) as runs:
        return runs.log_outputs(comparison)


def record_summary(home: Path, sweep: str, reports: Path) -> None:
    with _runs(home) as runs:
        runs.log_summary(sweep, reports)


@contextmanager
def quietly() -> Iterator[None]:
    """MLflow says nothing and sends no usage data, and the caller's logging and environment come back as they were."""
    silenced = logging.root.manager.disable
    logging.disable()
    try:
        with leaving_no_trace():
            os.environ.update(QUIET_ENVIRONMENT)
            yield
    finally:
        logging.disable(silenced)


@contextmanager
def _runs(home: Path) -> Iterator["Runs"]:
    try:
        with quietly():
            from evenhand.project.tracking.connection import connected
            from evenhand.project.tracking.runs import Runs

            with connected(home.resolve()) as connection:
                yield Runs(connection)
    except Exception as error:  # the store, the disk or the network: the run reports it and goes on
        without_passwords = re.sub(r"://[^/\s]*@", "://", (str(error) or repr(error)).splitlines()[0])
        raise TrackingError(without_passwords) from error
