"""The embedded MLflow store as files: made whole or not at all, and mended after its folder moves."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from evenhand.files import replacing, write_text

ARTIFACTS_TAG = "evenhand.artifacts"  # on an experiment: the location that it was given
# MLflow keeps absolute locations and has no call to change them.
LOCATIONS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
    ("experiment_tags", "value"),
)


@dataclass(frozen=True)
class LocalStore:
    home: Path

    @property
    def file(self) -> Path:
        return self.home / "mlflow.db"

    @property
    def artifacts(self) -> Path:
        return self.home / "mlartifacts"

    @property
    def uri(self) -> str:
        return _uri(self.file)

    def create(self, make_tables: Callable[[str], None]) -> None:
        """The caller holds the lock. MLflow cannot repair a half-made store, so it is made under another name."""
        if self.file.exists() and self.file.stat().st_size:
            return
        workshop = self.home / ".evenhand" / "new-store"
        write_text(workshop / ".gitignore", "*\n")
        # A deleted store's log must not be replayed into the new one.
        for leftover in [*workshop.glob(".mlflow.db*"), *self.home.glob("mlflow.db-[ws][ah][lm]")]:
            leftover.unlink()
        with replacing(workshop / self.file.name) as draft:
            make_tables(_uri(draft))
            with closing(sqlite3.connect(draft)) as connection:
                # With a write-ahead log a commit need not wait for the disk, and the UI can read meanwhile.
                connection.execute("PRAGMA journal_mode = WAL")
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
        (workshop / self.file.name).replace(self.file)

    def follow_move(self) -> None:
        """Point runs and models at the artifacts beside the store, wherever it was when they were logged."""
        here = self.artifacts.as_uri()
        with closing(sqlite3.connect(self.file, timeout=20)) as connection, connection:
            query = "SELECT DISTINCT value FROM experiment_tags WHERE key = ? AND value != ?"
            for (there,) in connection.execute(query, (ARTIFACTS_TAG, here)).fetchall():
                for table, column in LOCATIONS:
                    connection.execute(
                        f"UPDATE {table} SET {column} = :here || substr({column}, length(:there) + 1) "
                        f"WHERE substr({column} || '/', 1, length(:there) + 1) = :there || '/'",
                        {"here": here, "there": there},
                    )

    def latest_experiment(self) -> str | None:
        """The id of the experiment that has the newest run."""
        query = "SELECT experiment_id FROM runs WHERE lifecycle_stage = 'active' ORDER BY start_time DESC LIMIT 1"
        with closing(sqlite3.connect(self.file)) as connection:
            return next((str(number) for (number,) in connection.execute(query).fetchall()), None)


def _uri(file: Path) -> str:
    from sqlalchemy import URL  # slow to import, and needed only where MLflow is

    return URL.create("sqlite", database=file.as_posix()).render_as_string()
