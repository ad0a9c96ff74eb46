"""Records the comparison in MLflow, and ends the run with its result."""

from contextlib import closing

from evenhand.project.paths import Paths
from evenhand.project.process import importing
from evenhand.project.tracking.recorder import Recorder
from evenhand.settings import Execution, Settings


def run(settings: Settings, paths: Paths, execution: Execution) -> None:
    with closing(Recorder(execution.home, execution.jobs)) as recorder:
        with importing():  # only now, so that MLflow is imported meanwhile
            from evenhand.project.publishing import track_and_conclude
            from evenhand.project.stages.gathering import load_comparison

        track_and_conclude(load_comparison(settings, paths), paths, execution, recorder, save=lambda: None)
