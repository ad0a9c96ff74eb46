"""What varies between runs. Stages note it where DVC does not look, so that their own outputs stay the same."""

import shutil
from typing import Any

from evenhand.files import read_json, write_json
from evenhand.project.paths import Paths


def note(paths: Paths, stage: str, **facts: Any) -> None:
    """Add to what is known of `stage` in the run in progress."""
    file = paths.data("journal") / f"{stage}.json"
    write_json(file, (read_json(file) if file.exists() else {}) | facts)


def forget_notes(paths: Paths) -> None:
    shutil.rmtree(paths.data("journal"), ignore_errors=True)


def read_notes(paths: Paths) -> dict[str, dict[str, Any]]:
    """By stage, in the order in which they ran. A stage that DVC skipped left none."""
    files = sorted(paths.data("journal").glob("*.json"), key=lambda file: file.stat().st_mtime_ns)
    return {file.stem: read_json(file) for file in files}
