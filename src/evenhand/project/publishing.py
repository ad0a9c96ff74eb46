"""A finished comparison goes to an output folder, and to MLflow."""

import sys
from collections.abc import Callable
from pathlib import Path

from evenhand.champion.predictor import Predictor
from evenhand.champion.store import save_champion
from evenhand.comparison import Comparison
from evenhand.files import write_json
from evenhand.project.paths import Paths
from evenhand.project.tracking.describing import describe
from evenhand.project.tracking.recorder import Recorder, TrackingError
from evenhand.report.documents import write_report
from evenhand.report.tables import write_tables
from evenhand.report.terminal import closing_lines
from evenhand.report.vega import Renderer
from evenhand.settings import Execution


def write_outputs(
    comparison: Comparison, predictor: Predictor, paths: Paths, execution: Execution, renderer: Renderer | None = None
) -> None:
    write_tables(comparison.prepared.table, comparison.grid, comparison.evaluation, paths.reports)
    write_json(paths.reports / "metrics.json", comparison.verdict.metrics)
    save_champion(predictor, paths.champion)
    write_report(comparison, paths.reports, paths.champion, execution, renderer)


def track_and_conclude(
    comparison: Comparison, paths: Paths, execution: Execution, recorder: Recorder, save: Callable[[], None]
) -> None:
    """`save` puts the outputs in `paths`."""
    try:
        said = recorder.record(describe(comparison, paths, execution), save)
    except TrackingError as error:
        warn_unrecorded(error, execution.command)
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


def _shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
