"""What varies between runs. Stages note it here so that their own outputs stay byte-identical."""

import platform
from typing import Any

from evenhand.runtime.files import read_json, write_json
from evenhand.runtime.paths import Paths
from evenhand.runtime.versions import all_versions

FORMAT = 1


def note(paths: Paths, stage: str, **facts: Any) -> None:
    """Add to what is known of `stage` in the run in progress."""
    file = paths.journal / f"{stage}.json"
    write_json(file, (read_json(file) if file.exists() else {}) | facts)


def run_record(paths: Paths) -> dict[str, Any]:
    """The content of `reports/run.json`. A stage that DVC skipped left no note, so its fits count as reused."""
    files = sorted(paths.journal.glob("*.json"), key=lambda file: file.stat().st_mtime_ns)
    notes = {file.stem: read_json(file) for file in files}
    training = read_json(paths.training)
    train = notes.get("train", {})
    return {
        "format": FORMAT,
        "seconds": {stage: round(facts["seconds"], 3) for stage, facts in notes.items() if "seconds" in facts},
        "fits": {"computed": train.get("computed", 0), "reused": train.get("reused", training["fits"])},
        "rows_per_second": notes.get("champion", {}).get("rows_per_second"),
        "backends": training["backends"],
        "versions": all_versions(),
        "platform": f"{platform.system()} {platform.machine()}",
    }
