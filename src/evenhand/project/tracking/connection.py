"""A client for the server that the environment names, or else for the store in the project's folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from urllib.parse import urlsplit

from filelock import FileLock
from mlflow import MlflowClient, MlflowException

from evenhand.files import write_text
from evenhand.guest import leaving_no_trace
from evenhand.project.tracking.records import POOL_VARIABLE
from evenhand.project.tracking.store import ARTIFACTS_TAG, LocalStore, would_be_migrated

EXPERIMENT = "evenhand"
DATABASES = ("sqlite", "postgresql", "mysql", "mssql")
# MLflow's own defaults retry a dead server for four minutes.
FIRST_CONTACT = {"MLFLOW_HTTP_REQUEST_TIMEOUT": "4", "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0"}
LATER_CONTACT = {"MLFLOW_HTTP_REQUEST_TIMEOUT": "30", "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2"}
# MLflow never closes a pool, which would hold the file open for as long as the caller's process lives.
NO_POOL = {POOL_VARIABLE: "NullPool"}


@dataclass(frozen=True)
class Connection:
    client: MlflowClient
    experiment: str  # its id
    store: LocalStore | None


@contextmanager
def connected(home: Path) -> Iterator[Connection]:
    """One run of a project at a time. MLflow's global tracking URI and active run are neither read nor set."""
    locks = home / ".evenhand" / "tracking"
    write_text(locks / ".gitignore", "*\n")
    with FileLock(locks / "lock"):
        if server := os.environ.get("MLFLOW_TRACKING_URI"):
            client = _client_of(server)
            with _by_default(LATER_CONTACT):
                yield Connection(client, _experiment(client, None), None)
        else:
            with _by_default(NO_POOL), (store := LocalStore.of(home)).opened() as client:
                yield Connection(client, _experiment(client, store.artifacts.as_uri()), store)


def numbered(name: str) -> Iterator[str]:
    """A name, then those to try if it is taken."""
    yield name
    yield from (f"{name}-{number}" for number in count(2))


def _client_of(server: str) -> MlflowClient:
    registry = os.environ.get("MLFLOW_REGISTRY_URI") or server
    for uri in {server, registry}:
        if urlsplit(uri).scheme.partition("+")[0] in DATABASES and would_be_migrated(uri):
            raise ValueError(
                f"{uri} is for another version of MLflow, so it was left as it is. Name a server in front of it, "
                "or migrate it yourself with `mlflow db upgrade`"
            )
    client = MlflowClient(server, registry_uri=registry)
    try:
        with _by_default(FIRST_CONTACT):
            client.search_experiments(max_results=1)
    except MlflowException as error:
        if isinstance(error.__context__, OSError):
            raise ConnectionError(f"no answer from {server}") from error
        raise
    return client


def _experiment(client: MlflowClient, location: str | None) -> str:
    """A deleted experiment keeps its name, and restoring it would undo what the user did: take the next name."""
    for name in numbered(os.environ.get("MLFLOW_EXPERIMENT_NAME") or EXPERIMENT):
        found = client.get_experiment_by_name(name)
        if found is None:
            tags = {"mlflow.experimentKind": "custom_model_development"}
            return client.create_experiment(name, location, tags | ({ARTIFACTS_TAG: location} if location else {}))
        if found.lifecycle_stage == "active":
            return found.experiment_id
    raise AssertionError


@contextmanager
def _by_default(variables: dict[str, str]) -> Iterator[None]:
    with leaving_no_trace():
        os.environ.update(variables | dict(os.environ))
        yield
