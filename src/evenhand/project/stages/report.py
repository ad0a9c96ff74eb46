"""The page, its short form in Markdown and the data of `dvc plots`."""

from evenhand.project.paths import Paths
from evenhand.project.stages.gathering import load_comparison
from evenhand.report.documents import write_report
from evenhand.settings import Execution, Settings


def run(settings: Settings, paths: Paths, execution: Execution) -> None:
    write_report(load_comparison(settings, paths), paths.reports, paths.champion, execution)
