"""The one module that imports MLflow. Every step looks for its own earlier work first, so it can be repeated."""

import getpass
import json
import os
import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

import mlflow
from filelock import FileLock
from mlflow import MlflowClient, MlflowException
from mlflow.entities import Dataset, DatasetInput, InputTag, Metric, Param, Run
from sqlalchemy import Engine, event

from evenhand.files import PARTIAL, write_text
from evenhand.project.tracking.recorder import ComparisonRecord, RunRecord, TrackingError
from evenhand.project.tracking.store import ARTIFACTS_TAG, LocalStore
from evenhand.project.tracking.view import view_tags

IDENTITY_TAG = "evenhand.identity"
PARENT_TAG = "mlflow.parentRunId"
ALIAS = "champion"
# MLflow's own defaults retry a dead server for four minutes.
FIRST_CONTACT = {"MLFLOW_HTTP_REQUEST_TIMEOUT": "4", "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0"}
LATER_CONTACT = {"MLFLOW_HTTP_REQUEST_TIMEOUT": "30", "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2"}
MOST_RUNS_A_PAGE = 1000

_engines: set[Engine] = set()


def log_comparison(home: Path, comparison: ComparisonRecord, server: str | None, experiment: str) -> None:
    locks = home / ".evenhand" / "tracking"
    write_text(locks / ".gitignore", "*\n")
    store = None if server else LocalStore(home)
    with FileLock(locks / "lock"), _connected(server, store) as client:
        log = _Log(client, _experiment(client, experiment, store))
        log.finish(log.cells(comparison), comparison)


class _Log:
    def __init__(self, client: MlflowClient, experiment: str) -> None:
        self.client, self.experiment = client, experiment
        self.user = "unknown"
        with suppress(KeyError, OSError):  # a container's user may have no name
            self.user = getpass.getuser()

    def cells(self, comparison: ComparisonRecord) -> Run:
        """Returns the comparison's own run."""
        sweep = self._sweep(comparison.sweep) if comparison.sweep else None
        parent = self._find_or_start(comparison.identity, comparison.parent, sweep)
        if parent.info.status != "FINISHED":
            earlier = {run.info.run_name: run for run in self._tagged(PARENT_TAG, parent.info.run_id)}
            for cell in comparison.cells:
                run = earlier.get(cell.name) or self._start(cell, {PARENT_TAG: parent.info.run_id})
                if run.info.status == "RUNNING":
                    self._fill(run, cell)
                    self.client.set_terminated(run.info.run_id, cell.status)
        return parent

    def finish(self, parent: Run, comparison: ComparisonRecord) -> None:
        run_id = parent.info.run_id
        if parent.info.status != "FINISHED":
            self._fill(parent, comparison.parent)
            source = json.dumps({"uri": comparison.data_path})
            data = Dataset(comparison.data_name, comparison.data_digest[:32], "local", source)
            self.client.log_inputs(run_id, [DatasetInput(data, [InputTag("mlflow.data.context", "training")])])
            for report in filter(Path.exists, comparison.reports):
                self.client.log_artifact(run_id, str(report))
            self.client.log_artifacts(run_id, str(comparison.champion), "champion")
            self.client.set_terminated(run_id)
        self._register(parent, comparison)

    def _register(self, parent: Run, comparison: ComparisonRecord) -> None:
        name = re.sub(r"""[/\\:%'"@]""", "_", comparison.data_name)
        run_id = parent.info.run_id
        try:
            self.client.create_registered_model(name)
        except MlflowException as error:
            if error.error_code != "RESOURCE_ALREADY_EXISTS":
                raise
        versions = self.client.search_model_versions(f"name = '{name}' AND run_id = '{run_id}'") or [
            self.client.create_model_version(
                name, f"{parent.info.artifact_uri}/champion", run_id, description=comparison.parent.tags["champion"]
            )
        ]
        if comparison.moves_alias:
            self.client.set_registered_model_alias(name, ALIAS, versions[0].version)

    def _sweep(self, name: str) -> Run:
        run = self._find_or_start(f"sweep-{name.encode().hex()}", RunRecord(name, {"kind": "sweep", "sweep": name}))
        self.client.set_terminated(run.info.run_id)  # no job knows whether it is the last
        return run

    def _find_or_start(self, identity: str, record: RunRecord, parent: Run | None = None) -> Run:
        tags = {IDENTITY_TAG: identity} | ({PARENT_TAG: parent.info.run_id} if parent else {})
        return next(self._tagged(IDENTITY_TAG, identity), None) or self._start(record, tags)

    def _tagged(self, key: str, value: str) -> Iterator[Run]:
        query, token = f"tags.`{key}` = '{value}'", None
        while True:
            page = self.client.search_runs([self.experiment], query, max_results=MOST_RUNS_A_PAGE, page_token=token)
            yield from page
            if not (token := page.token):
                return

    def _start(self, record: RunRecord, tags: dict[str, str]) -> Run:
        origin = {"mlflow.user": self.user, "mlflow.source.name": "evenhand"}
        return self.client.create_run(self.experiment, tags=record.tags | tags | origin, run_name=record.name)

    def _fill(self, run: Run, record: RunRecord) -> None:
        # The same timestamp each time, so that a repeat after a kill adds no second point.
        metrics = [Metric(name, value, run.info.start_time, 0) for name, value in record.metrics.items()]
        params = [Param(name, value) for name, value in record.params.items() if name not in run.data.params]
        self.client.log_batch(run.info.run_id, metrics, params)
        for name, text in record.texts.items():
            self.client.log_text(run.info.run_id, text, name)


def _experiment(client: MlflowClient, name: str, store: LocalStore | None) -> str:
    """A deleted experiment keeps its name, and restoring it would undo what the user did: take the next name."""
    location = store.artifacts.as_uri() if store else None
    for number in count(1):
        candidate = name if number == 1 else f"{name}-{number}"
        found = client.get_experiment_by_name(candidate)
        if found is None:
            tags = view_tags(int(time.time() * 1000)) | ({ARTIFACTS_TAG: location} if location else {})
            return client.create_experiment(candidate, location, tags)
        if found.lifecycle_stage == "active":
            return found.experiment_id
    raise AssertionError


@contextmanager
def _connected(server: str | None, store: LocalStore | None) -> Iterator[MlflowClient]:
    try:
        if store:
            store.create(_make_tables)
            store.follow_move()
        mlflow.set_tracking_uri(store.uri if store else str(server))  # proxied artifacts and the registry look here
        client = MlflowClient()
        if server:
            _check_answers(client, server)
        with _default_environment(LATER_CONTACT):
            yield client
    finally:
        _disconnect()


def _check_answers(client: MlflowClient, server: str) -> None:
    try:
        with _default_environment(FIRST_CONTACT):
            client.search_experiments(max_results=1)
    except MlflowException as error:
        if isinstance(error.__context__, OSError):
            raise TrackingError(f"no answer from {server}") from error
        raise


def _make_tables(uri: str) -> None:
    MlflowClient(uri).search_experiments(max_results=1)
    _disconnect()


@contextmanager
def _default_environment(defaults: dict[str, str]) -> Iterator[None]:
    added = {name: value for name, value in defaults.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            del os.environ[name]


def _disconnect() -> None:
    """Closing the last connection folds SQLite's log into the store, which is then one file again."""
    while _engines:
        _engines.pop().dispose()


@event.listens_for(Engine, "engine_connect")
def _remember_engine(connection: Any) -> None:
    _engines.add(connection.engine)


@event.listens_for(Engine, "connect")
def _spare_the_disk(connection: Any, _: object) -> None:
    if not isinstance(connection, sqlite3.Connection):
        return
    if connection.execute("PRAGMA database_list").fetchone()[2].endswith(PARTIAL):
        connection.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY")  # a draft is disposable
    elif connection.execute("PRAGMA journal_mode").fetchone()[0] == "wal":
        connection.execute("PRAGMA synchronous = NORMAL")  # still survives a power cut
