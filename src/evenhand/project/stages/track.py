"""Records the comparison in MLflow, and ends the run with its result."""

from evenhand.project.paths import Paths
from evenhand.project.publishing import track_and_conclude
from evenhand.project.stages.gathering import load_comparison
from evenhand.settings import Execution, Settings


def run(settings: Settings, paths: Paths, execution: Execution) -> None:
    alone = execution.model_copy(update={"jobs": 1})  # earlier stages saved the outputs, so there is nothing to overlap
    track_and_conclude(load_comparison(settings, paths), paths, alone, save=lambda: None)
