"""This process, and the workers and programs that it starts."""

import atexit
import gc
import io
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from evenhand.errors import UserError
from evenhand.execution.threads import ONE_THREAD


def use_one_thread() -> None:
    """Call this before NumPy is imported."""
    os.environ.update(ONE_THREAD)


def print_any_text() -> None:
    """A label must not end a run because a pipe's code page lacks it, and lines must reach a log in order."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)


def exit_quickly() -> None:
    """Spares the last garbage collection, a third of a second once scikit-learn is loaded. Exit handlers still run."""
    atexit.register(gc.freeze)


@contextmanager
def importing() -> Iterator[None]:
    """For Evenhand's own processes. A third of the time of large imports goes on looking for garbage among them."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def import_from(*folders: Path) -> None:
    """Makes a user's own modules importable. They come last, so that a stray `random.py` hides nothing."""
    sys.path.extend(str(folder) for folder in dict.fromkeys(folders) if str(folder) not in sys.path)


def call(command: list[str], folder: Path) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        raise UserError(f"`{' '.join(command)}` failed: {done.stderr.strip() or done.stdout.strip()}")
