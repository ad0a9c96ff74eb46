"""A finished comparison goes to an output folder, and to MLflow."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from evenhand.champion.predictor import Predictor
from evenhand.champion.store import save_champion
from evenhand.comparison import Comparison
from evenhand.execution.engines import open_engine
from evenhand.execution.workers import Crashed
from evenhand.files import write_json
from evenhand.project.paths import Paths
from evenhand.project.tracking.recorder import TrackingError, fold_logs, record_outputs, record_scores
from evenhand.project.tracking.records import POOL_VARIABLE, ComparisonRecord, describe
from evenhand.report.documents import write_report
from evenhand.report.tables import write_tables
from evenhand.report.terminal import closing_lines
from evenhand.settings import EngineSettings, Execution


def write_outputs(comparison: Comparison, predictor: Predictor, paths: Paths, execution: Execution) -> None:
    write_tables(comparison.prepared.table, comparison.grid, comparison.evaluation, paths.reports)
    write_json(paths.reports / "metrics.json", comparison.verdict.metrics)
    save_champion(predictor, paths.champion)
    write_report(comparison, paths.reports, paths.champion, execution)


def track_and_conclude(comparison: Comparison, paths: Paths, execution: Execution, save: Callable[[], None]) -> None:
    """`save` puts the outputs in `paths`. A worker logs the scores meanwhile or, with one job, they wait for it."""
    shared = (execution.home, describe(comparison, paths, execution), os.getpid())
    with open_engine(execution.model_copy(update={"engine": EngineSettings()}), shared) as engine:
        logging = engine.map(_attempt, [None, record_scores])
        outcomes = [next(logging)[1]]  # an engine starts its next task before it hands back a finished one
        save()
        outcomes += [outcome for _, outcome in logging]
        if not any(outcomes):
            outcomes = [outcome for _, outcome in engine.map(_attempt, [record_outputs])]
    fold_logs(execution.home)
    said = next(filter(None, outcomes))
    if not isinstance(said, list):
        warn_unrecorded(said.reason if isinstance(said, Crashed) else said, execution.command)
        said = []
    report, model = (_shown(execution.out / place) for place in ("reports/report.html", "models/champion"))
    print("", *closing_lines(comparison, execution), f"Report: {report}", f"Model: {model}", *said, sep="\n")


def warn_unrecorded(cause: object, command: str) -> None:
    """A fault in tracking must not cost the results, so it is only a warning."""
    retry = "`dvc repro --force --single-item track`" if command.startswith("dvc") else "the same command"
    print(
        f"Warning: MLflow did not record this run ({cause}). The results are saved. To record them, mend that "
        f"and run {retry}; no cross-validation fit is repeated.",
        file=sys.stderr,
    )


def _attempt(shared: tuple[Path, ComparisonRecord, int], step: Callable[[Path, ComparisonRecord], Any] | None) -> Any:
    home, described, caller = shared
    if os.getpid() != caller:  # a pool is a third quicker, and a worker's ends with it
        os.environ.setdefault(POOL_VARIABLE, "QueuePool")
    try:
        return step(home, described) if step else None
    except TrackingError as error:
        return error


def _shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
