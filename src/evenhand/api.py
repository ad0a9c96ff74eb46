"""`evenhand.compare`, and its result."""

import os
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd

from evenhand.estimator import EvenhandClassifier
from evenhand.guest import leaving_no_trace
from evenhand.project.location import Project
from evenhand.project.output_folder import OutputFolder
from evenhand.project.paths import Paths
from evenhand.project.publishing import write_outputs
from evenhand.project.python_call import Call, call_comparison
from evenhand.project.tracking.describing import describe
from evenhand.project.tracking.recorder import record
from evenhand.report.notebook import notebook_view
from evenhand.report.results import Results
from evenhand.report.sections.segments import as_table
from evenhand.report.terminal import closing_lines


def compare(table: Any, target: Any = None, *, progress: bool = False, **settings: Any) -> "Result":
    """Compare classifiers and remedies for imbalance on a table, and build the best model from them.

    `table` is a pandas or Polars DataFrame, an array or a file's path. `target` names its label column (by default the
    last) or holds the labels. Other keywords are settings, such as `preset="quick"` or `data={"group": "customer"}`.
    `models` and `remedies` take a list of names, or a dict from a name of yours to an object. A fault in the data or
    the settings raises a `ValueError`.
    """
    return Result(call_comparison(table, target, settings, progress), settings)


class Result:
    """What `compare` found. A notebook shows its verdict, the leaderboard and a chart."""

    def __init__(self, call: Call, settings: dict[str, Any]) -> None:
        self._call = call
        self.champion = EvenhandClassifier.holding(call.predictor, settings)

    @property
    def leaderboard(self) -> pd.DataFrame:
        """A row for each model with each remedy, best first, as in `leaderboard.csv`."""
        return self._call.comparison.evaluation.leaderboard.copy()

    @property
    def per_class(self) -> pd.DataFrame:
        """As in `per_class.csv`."""
        return self._call.comparison.evaluation.per_class.copy()

    @property
    def metrics(self) -> dict[str, Any]:
        """The champion's scores, as in `metrics.json`."""
        return self._call.comparison.verdict.metrics

    @property
    def findings(self) -> list[dict[str, Any]]:
        """What was noticed about the table, as in `data.json`."""
        return self._call.comparison.about_data()["findings"]

    @property
    def segments(self) -> pd.DataFrame:
        """The champion's scores for each value of `data.segments`, as in `segments.csv`."""
        return as_table(Results.of(self._call.comparison))

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the `reports/` and `models/` that `evenhand run` does."""
        out = OutputFolder.at(Path(folder).expanduser(), Project.around(Path.cwd()))
        out.check_free()
        with leaving_no_trace(), out.scratch() as root:
            self._write(Paths(root))
            out.publish(root)

    def track(self) -> str:
        """Record the comparison in MLflow, as `evenhand run` does. Returns what was done."""
        with leaving_no_trace(), tempfile.TemporaryDirectory() as root:
            paths, execution = Paths(Path(root)), self._call.execution
            self._write(paths)
            return "\n".join(record(execution.home, describe(self._call.comparison, paths, execution)))

    def _write(self, paths: Paths) -> None:
        write_outputs(self._call.comparison, self._call.predictor, paths, self._call.execution)

    def __repr__(self) -> str:
        return "\n".join(closing_lines(self._call.comparison))

    def _repr_html_(self) -> str:
        with leaving_no_trace():
            return notebook_view(self._call.comparison)
