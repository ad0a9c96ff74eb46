"""The embedded MLflow store: made whole or not at all, and mended after its folder moves. A user's is not migrated."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from alembic.migration import MigrationContext
from mlflow import MlflowClient
from mlflow.entities import ViewType
from sqlalchemy import URL, NullPool, create_engine, inspect

from evenhand.files import replacing, write_text

USUAL_NAME, SPARE_NAME = "mlflow.db", "evenhand-mlflow.db"
ARTIFACTS_TAG = "evenhand.artifacts"  # marks an experiment whose artifacts lie beside the store
APPLICATION_ID = int.from_bytes(b"EvHd")  # SQLite's field for the program that a file belongs to
LOCATIONS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)
_BLANK = "file:evenhand-blank?mode=memory&cache=shared"


@dataclass(frozen=True)
class LocalStore:
    file: Path

    @classmethod
    def of(cls, home: Path) -> "LocalStore":
        """`mlflow.db`, unless it is the user's and for another version of MLflow."""
        usual, spare = cls(home / USUAL_NAME), cls(home / SPARE_NAME)
        if spare.exists or (usual.exists and not usual._is_ours() and would_be_migrated(usual.uri)):
            return spare
        return usual

    @property
    def exists(self) -> bool:
        return self.file.exists() and self.file.stat().st_size > 0

    @property
    def artifacts(self) -> Path:
        return self.file.with_name("mlartifacts")

    @property
    def uri(self) -> str:
        return URL.create("sqlite", database=self.file.as_posix()).render_as_string()

    @contextmanager
    def opened(self) -> Iterator[MlflowClient]:
        """If the store may still have to be made, the caller holds a lock."""
        if not self.exists:
            self._create()
        # SQLite folds its log into the file when the last connection closes. This one makes that once, at the end.
        with closing(sqlite3.connect(self.file, timeout=20)) as connection:
            connection.execute("PRAGMA schema_version").fetchall()
            client = MlflowClient(self.uri, registry_uri=self.uri)
            self._follow_move(client, connection)
            yield client

    def _create(self) -> None:
        """MLflow cannot repair a half-made store, so it gets its name only when it is whole."""
        workshop = self.file.parent / ".evenhand" / "tracking"
        write_text(workshop / ".gitignore", "*\n")
        # A deleted store's log must not be replayed into the new one.
        for leftover in [*workshop.glob(".new.db*"), *self.file.parent.glob(f"{self.file.name}-[ws][ah][lm]")]:
            leftover.unlink()
        with replacing(workshop / "new.db") as draft, closing(sqlite3.connect(draft)) as connection:
            blank_store().backup(connection)
            connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            connection.execute("PRAGMA journal_mode = WAL")  # commits are cheaper, and the UI can read meanwhile
        (workshop / "new.db").replace(self.file)

    def _is_ours(self) -> bool:
        with closing(sqlite3.connect(self.file)) as connection:
            [(owner,)] = connection.execute("PRAGMA application_id")
            [(journal,)] = connection.execute("PRAGMA journal_mode")
        made_by_0_1_0 = journal == "wal" and (self.file.parent / ".evenhand" / "new-store").is_dir()
        return owner == APPLICATION_ID or made_by_0_1_0

    def _follow_move(self, client: MlflowClient, connection: sqlite3.Connection) -> None:
        """Point runs and models at the artifacts beside the store, wherever it was when they were logged.

        MLflow makes every local location absolute and has no call to change one, so this alone is SQL.
        """
        here = self.artifacts.as_uri()
        ours = client.search_experiments(ViewType.ALL, filter_string=f"tags.`{ARTIFACTS_TAG}` LIKE '%'")
        for there in {experiment.artifact_location for experiment in ours} - {here}:
            with connection:
                for table, column in LOCATIONS:
                    connection.execute(
                        f"UPDATE {table} SET {column} = :here || substr({column}, length(:there) + 1) "
                        f"WHERE substr({column} || '/', 1, length(:there) + 1) = :there || '/'",
                        {"here": here, "there": there},
                    )


def would_be_migrated(uri: str) -> bool:
    """Whether a database holds other tables than this MLflow's. Merely opening it with MLflow would change those."""
    with create_engine(uri, poolclass=NullPool).connect() as connection:
        if not inspect(connection).get_table_names():
            return False
        theirs = MigrationContext.configure(connection).get_current_heads()
    blank_store()
    with create_engine(f"sqlite:///{_BLANK}&uri=true", poolclass=NullPool).connect() as connection:
        return theirs != MigrationContext.configure(connection).get_current_heads()


@cache
def blank_store() -> sqlite3.Connection:
    """MLflow's tables, made in memory, where its hundreds of commits wait for no disk. They last while this is open."""
    connection = sqlite3.connect(_BLANK, uri=True, check_same_thread=False)
    MlflowClient(f"sqlite:///{_BLANK}&uri=true").search_experiments(max_results=1)
    return connection
