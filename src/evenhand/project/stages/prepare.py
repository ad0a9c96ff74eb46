"""The user's file becomes one typed table, with findings about the data."""

from evenhand.findings import print_doubts
from evenhand.project.paths import Paths
from evenhand.project.stages.handover import save
from evenhand.settings import Execution
from evenhand.stage_settings import PrepareStage
from evenhand.table.preparation import prepare


def run(settings: PrepareStage, paths: Paths, execution: Execution) -> None:
    prepared = prepare(settings.data, division=settings)
    save(paths, "prepared", prepared)
    print(prepared.description)
    print_doubts(prepared.findings)
