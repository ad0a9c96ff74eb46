"""Test rows and folds. Every cell is scored on the same folds."""

from evenhand.findings import print_doubts
from evenhand.project.paths import Paths
from evenhand.project.stages.handover import load, save
from evenhand.settings import Execution
from evenhand.stage_settings import SplitStage
from evenhand.table.splitting import split_rows


def run(settings: SplitStage, paths: Paths, execution: Execution) -> None:
    split = split_rows(load(paths, "prepared").table, settings.split, settings.seed)
    save(paths, "split", split)
    print_doubts(split.findings)
