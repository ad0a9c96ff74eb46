"""The leaderboard, from the stored out-of-fold scores."""

from evenhand.comparing.evaluation import evaluate
from evenhand.project.paths import Paths
from evenhand.project.stages.handover import load, save
from evenhand.report.tables import write_tables
from evenhand.settings import Execution
from evenhand.stage_settings import EvaluateStage


def run(settings: EvaluateStage, paths: Paths, execution: Execution) -> None:
    table, grid = load(paths, "prepared").table, load(paths, "scores")
    evaluation = evaluate(table, load(paths, "split"), grid, settings, execution)
    save(paths, "evaluation", evaluation)
    write_tables(table, grid, evaluation, paths.reports)
