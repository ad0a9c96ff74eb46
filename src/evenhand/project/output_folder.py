"""Puts a run's results in the user's `out` folder: all or none, and never over a file that Evenhand did not write."""

import json
import os
import shutil
import signal
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from evenhand.errors import UserError
from evenhand.project.location import Project
from evenhand.project.paths import REPORTS

_FOLDERS = ("models/champion", "reports")
_MANIFEST = ".written-by-evenhand.json"
# Readers take these as the sign of a whole result, so they are the first to go and the last to arrive.
_SEALS = ("models/champion/MLmodel", "reports/report.html", "reports/metrics.json")
_USUAL = (*_SEALS, *(f"reports/{name}" for name in REPORTS))


@dataclass(frozen=True)
class OutputFolder:
    path: Path
    is_project: bool = False  # there, `dvc repro` writes the same files and leaves no manifest

    @classmethod
    def at(cls, path: Path, project: Project) -> "OutputFolder":
        return cls(path, is_project=project.exists and path.resolve() == project.root)

    def check_free(self, names: tuple[str, ...] = _USUAL) -> None:
        """Stops if one of the files is there already and is not Evenhand's."""
        ours = self._written()
        for name in names:
            target = self.path / name
            in_the_way = [folder for folder in target.parents if folder.exists() and not folder.is_dir()]
            if target.is_dir() or (os.path.lexists(target) and name not in ours and not self.is_project):
                in_the_way.append(target)
            if in_the_way:
                raise UserError(f"Evenhand did not write {in_the_way[0]}. Move it, or set out= to another folder.")

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A private folder on the same disk. A lock marks it as in use, so later runs can clear a killed run's."""
        with self._lock():
            for leftover in self._work.glob("run-*"):
                with suppress(Timeout), FileLock(leftover / "in-use", timeout=0) as lock:
                    lock.release()
                    shutil.rmtree(leftover, ignore_errors=True)
            folder = Path(tempfile.mkdtemp(prefix="run-", dir=self._work)).resolve()
            in_use = FileLock(folder / "in-use")
            in_use.acquire()
        try:
            yield folder
        finally:
            in_use.release()
            shutil.rmtree(folder, ignore_errors=True)

    def publish(self, root: Path) -> None:
        """Replaces the last results with those under `root`. All writing is done first; only renames follow."""
        outgoing = root / "outgoing"
        files = [file for folder in _FOLDERS for file in (root / folder).rglob("*") if file.is_file()]
        new = sorted((file.relative_to(root).as_posix() for file in files), key=_arrival)
        for name in new:  # copies, since the run still tracks from `root`, where no other run can change them
            (outgoing / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(root / name, outgoing / name)
        with self._lock(), _uninterrupted():
            self.check_free(tuple(new))
            old = self._written()
            self._record(old | set(new), root)
            for name in sorted(old | set(new), key=_arrival, reverse=True):
                (self.path / name).unlink(missing_ok=True)
            for name in new:
                (self.path / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.move(outgoing / name, self.path / name)
            self._record(set(new), root)

    @property
    def _work(self) -> Path:
        return self.path / ".evenhand" / "scratch"

    def _lock(self) -> FileLock:
        self._work.mkdir(parents=True, exist_ok=True)
        return FileLock(self._work / "lock")

    def _written(self) -> set[str]:
        """Each folder lists its own files, so that either can be moved or deleted alone."""
        names: set[str] = set()
        for folder in _FOLDERS:
            with suppress(OSError, ValueError):
                listed = json.loads((self.path / folder / _MANIFEST).read_text(encoding="utf-8"))
                names.update(f"{folder}/{name}" for name in listed if ".." not in Path(name).parts)
        return names

    def _record(self, names: set[str], root: Path) -> None:
        for folder in _FOLDERS:
            inside = sorted(name.removeprefix(f"{folder}/") for name in names if name.startswith(f"{folder}/"))
            if inside:
                (root / _MANIFEST).write_text(json.dumps(inside, indent=0), encoding="utf-8")
                (self.path / folder).mkdir(parents=True, exist_ok=True)
                shutil.move(root / _MANIFEST, self.path / folder / _MANIFEST)


def _arrival(name: str) -> int:
    return _SEALS.index(name) if name in _SEALS else -1


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Holds back Ctrl-C and a request to stop until the block has ended."""
    caught: list[int] = []
    held = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    handlers = {number: signal.signal(number, lambda number, _: caught.append(number)) for number in held}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    if caught:
        signal.raise_signal(caught[0])
