"""Records the comparison in MLflow, and ends the run with its result."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from evenhand.runtime.files import read_json
from evenhand.runtime.paths import Paths
from evenhand.runtime.tracking import recorder
from evenhand.runtime.tracking.records import describe, read_leaderboard
from evenhand.settings import Execution, Settings

FAILURES_SHOWN = 5


def begin(settings: Settings, paths: Paths, execution: Execution) -> None:
    """Optional, once the champion is chosen: the cells are then logged while the report is drawn."""
    recorder.begin(paths.home, describe(settings, paths, execution))


def run(settings: Settings, paths: Paths, execution: Execution) -> None:
    recorder.warm_up(paths.home)
    places = f"Report: {_shown(execution.out / 'reports' / 'report.html')}"
    places += f"\nModel: {_shown(execution.out / 'models' / 'champion')} (evenhand predict)"
    try:
        recorder.record(paths.home, describe(settings, paths, execution))
        places += "\nRuns: " + ("at MLFLOW_TRACKING_URI" if os.environ.get("MLFLOW_TRACKING_URI") else "evenhand ui")
    except recorder.TrackingError as error:
        retry = "`dvc repro --force --single-item track`" if execution.command.startswith("dvc") else "the same command"
        print(
            f"Warning: MLflow did not record this run ({error}). The results are saved. To record them, mend that "
            f"and run {retry}; no cross-validation fit is repeated.",
            file=sys.stderr,
        )
    print("", *_closing_lines(settings.metric, paths), places, sep="\n")


def _closing_lines(metric: str, paths: Paths) -> Iterator[str]:
    champion = read_json(paths.reports / "metrics.json")["champion"]
    verdict = read_json(paths.verdict / "verdict.json")
    yield f"Champion: {champion['name']}"
    yield f"  Expected on new rows: {_scores(champion['expected'])}"
    yield f"  On the test rows:     {_scores(champion['test'])}"
    if metric not in ("f1_macro", "f1_weighted"):
        expected, test = (_figure(champion[part][metric]) for part in ("expected", "test"))
        yield f"  Chosen by {metric}: {expected} expected, {test} on the test rows"
    weakest = verdict["weakest_class"]
    yield f"  Weakest class: {weakest['label']} (F1 {_figure(weakest['f1'])})"
    for wanted in verdict["requirements"]:
        outcome = {True: "met", False: "NOT met", None: "not checked, as the class has no test rows"}[wanted["met"]]
        yield (
            f"  Required {wanted['measure']} of {wanted['minimum']:g} for {wanted['label']}: "
            f"{outcome} ({_figure(wanted['test'])} on the test rows)"
        )
    if not verdict["beats_chance"]:
        yield "Doubt: the champion does no better than chance."
    for finding in read_json(paths.reports / "data.json")["findings"]:
        if finding.get("doubt"):
            yield f"Doubt: {finding['message']}"
    yield from _failures(paths)


def _failures(paths: Paths) -> Iterator[str]:
    cells = read_leaderboard(paths)
    failed = cells[cells["status"] == "failed"]
    for cell in failed.head(FAILURES_SHOWN).itertuples():
        yield f"Failed: {cell.model}+{cell.remedy}: {cell.note}"
    if len(failed) > FAILURES_SHOWN:
        yield f"Failed: {len(failed) - FAILURES_SHOWN} more cells, listed in the report"


def _scores(scores: dict[str, Any]) -> str:
    macro, low, high, weighted = (
        _figure(scores[name]) for name in ("f1_macro", "f1_macro_low", "f1_macro_high", "f1_weighted")
    )
    return f"macro F1 {macro} (95% interval {low} to {high}), weighted F1 {weighted}"


def _figure(value: float | None) -> str:
    return "unknown" if value is None else f"{value:.3f}"


def _shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
