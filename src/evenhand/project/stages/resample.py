"""Each fold's encoding and each remedy's sample, once for all models."""

from evenhand.comparing.resampling import resample_folds
from evenhand.project.paths import Paths
from evenhand.project.stages.handover import load, save
from evenhand.settings import Execution
from evenhand.stage_settings import ResampleStage


def run(settings: ResampleStage, paths: Paths, execution: Execution) -> None:
    table, split = load(paths, "prepared").table, load(paths, "split")
    save(paths, "resampled", resample_folds(table, split, settings, execution))
