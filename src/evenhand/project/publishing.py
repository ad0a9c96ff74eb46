"""A finished comparison goes to an output folder, and to MLflow."""

import os
import sys
from pathlib import Path

from evenhand.champion.predictor import Predictor
from evenhand.champion.store import save_champion
from evenhand.comparison import Comparison
from evenhand.files import write_json
from evenhand.project.paths import Paths
from evenhand.project.tracking.recorder import TrackingError, record
from evenhand.project.tracking.records import describe
from evenhand.report.documents import write_report
from evenhand.report.tables import write_tables
from evenhand.report.terminal import closing_lines
from evenhand.settings import Execution


def write_outputs(comparison: Comparison, predictor: Predictor, paths: Paths, execution: Execution) -> None:
    write_tables(comparison.prepared.table, comparison.grid, comparison.evaluation, paths.reports)
    write_json(paths.reports / "metrics.json", comparison.verdict.metrics)
    save_champion(predictor, paths.champion)
    write_report(comparison, paths.reports, paths.champion, execution)


def track_and_conclude(comparison: Comparison, paths: Paths, execution: Execution) -> None:
    """A fault in tracking must not cost the results, so it is only a warning."""
    places = f"Report: {_shown(execution.out / 'reports' / 'report.html')}"
    places += f"\nModel: {_shown(execution.out / 'models' / 'champion')} (evenhand predict)"
    try:
        record(execution.home, describe(comparison, paths, execution))
        places += "\nRuns: " + ("at MLFLOW_TRACKING_URI" if os.environ.get("MLFLOW_TRACKING_URI") else "evenhand ui")
    except TrackingError as error:
        retry = "`dvc repro --force --single-item track`" if execution.command.startswith("dvc") else "the same command"
        print(
            f"Warning: MLflow did not record this run ({error}). The results are saved. To record them, mend that "
            f"and run {retry}; no cross-validation fit is repeated.",
            file=sys.stderr,
        )
    print("", *closing_lines(comparison), places, sep="\n")


def _shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
