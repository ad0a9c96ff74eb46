"""The champion and its verdict."""

from evenhand.champion.crowning import crown
from evenhand.champion.store import save_champion
from evenhand.files import write_json
from evenhand.project.paths import Paths
from evenhand.project.stages.handover import load, save
from evenhand.project.stages.journal import note
from evenhand.settings import Execution
from evenhand.stage_settings import ChampionStage


def run(settings: ChampionStage, paths: Paths, execution: Execution) -> None:
    prepared, split, grid, evaluation = (load(paths, name) for name in ("prepared", "split", "scores", "evaluation"))
    crowning = crown(prepared, split, grid, evaluation, settings, execution)
    save_champion(crowning.predictor, paths.champion)
    save(paths, "verdict", crowning.verdict)
    write_json(paths.reports / "metrics.json", crowning.verdict.metrics)
    note(paths, "champion", rows_per_second=crowning.rows_per_second)
