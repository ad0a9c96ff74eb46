"""The comparison, put together from what the stages left."""

from dataclasses import replace

from evenhand.comparing.training import Effort
from evenhand.comparison import Comparison, Timing
from evenhand.files import read_json
from evenhand.project.paths import Paths
from evenhand.project.stages.handover import load
from evenhand.project.stages.journal import read_notes
from evenhand.settings import Settings


def load_comparison(settings: Settings, paths: Paths) -> Comparison:
    notes, effort = read_notes(paths), Effort(**read_json(paths.data("training.json")))
    if "train" not in notes:
        effort = replace(effort, computed=0, reused=effort.computed + effort.reused)
    seconds = {stage: facts["seconds"] for stage, facts in notes.items() if "seconds" in facts}
    timing = Timing(seconds, effort, notes.get("champion", {}).get("rows_per_second"))
    prepared, split, grid, evaluation, verdict = (
        load(paths, name) for name in ("prepared", "split", "scores", "evaluation", "verdict")
    )
    return Comparison(settings, prepared, split, grid, evaluation, verdict, timing)
