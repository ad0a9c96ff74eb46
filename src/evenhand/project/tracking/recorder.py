"""Records a comparison in MLflow, which is imported only then."""

import gc
import logging
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from evenhand.guest import leaving_no_trace
from evenhand.project.tracking.records import ComparisonRecord

if TYPE_CHECKING:
    from evenhand.project.tracking.runs import Runs

QUIET_ENVIRONMENT = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
}


class TrackingError(Exception):
    """MLflow did not record the comparison."""


def record(home: Path, comparison: ComparisonRecord) -> list[str]:
    """Takes up where any earlier attempt stopped, and says what was done."""
    record_scores(home, comparison)
    return record_outputs(home, comparison)


def record_scores(home: Path, comparison: ComparisonRecord) -> None:
    """Most of the work. It reads no output file, so it can be done while they are written."""
    with _runs(home) as runs:
        runs.log_scores(comparison)


def record_outputs(home: Path, comparison: ComparisonRecord) -> list[str]:
    with _runs(home) as runs:
        return runs.log_outputs(comparison)


def record_summary(home: Path, sweep: str, reports: Path) -> None:
    with _runs(home) as runs:
        runs.log_summary(sweep, reports)


def fold_logs(home: Path) -> None:
    """After a worker ended with the store open. SQLite makes it one file again when its last connection closes."""
    for log in home.glob("*mlflow.db-wal"):
        with suppress(sqlite3.Error), closing(sqlite3.connect(log.with_suffix(".db"))) as connection:
            connection.execute("PRAGMA schema_version").fetchall()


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
        with quietly(), _without_collecting():
            from evenhand.project.tracking.connection import connected
            from evenhand.project.tracking.runs import Runs

            with connected(home.resolve()) as connection:
                yield Runs(connection)
    except Exception as error:  # the store, the disk or the network: the run reports it and goes on
        without_passwords = re.sub(r"://[^/\s]*@", "://", (str(error) or repr(error)).splitlines()[0])
        raise TrackingError(without_passwords) from error


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Half the time of importing MLflow goes on looking for garbage among its new objects."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()
