"""Every cross-validation fit."""

from dataclasses import asdict

from evenhand.comparing.training import train_grid
from evenhand.files import write_json
from evenhand.project.paths import Paths
from evenhand.project.stages.handover import load, save
from evenhand.settings import Execution
from evenhand.stage_settings import TrainStage


def run(settings: TrainStage, paths: Paths, execution: Execution) -> None:
    grid, effort = train_grid(load(paths, "resampled"), settings, execution)
    save(paths, "scores", grid)
    write_json(paths.data("training.json"), asdict(effort))
