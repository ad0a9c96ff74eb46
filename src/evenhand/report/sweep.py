"""The summary of a sweep."""

from html import escape
from pathlib import Path

from evenhand.runtime.files import write_text
from evenhand.settings import SweepJob


def write_summary(jobs: list[SweepJob], reports_dir: Path) -> list[str]:
    lines = [f"{job.folder.name}: {job.error or 'done'}" for job in jobs]
    write_text(reports_dir / "report.html", "<!doctype html><pre>" + escape("\n".join(lines)) + "</pre>\n")
    return lines
