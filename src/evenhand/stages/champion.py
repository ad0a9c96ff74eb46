"""Choose a recipe on the training rows, test it once, then build it from all rows and save it."""

import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from evenhand.data.table import Split
from evenhand.learning import verdict
from evenhand.learning.building import Builder
from evenhand.learning.champion import Champion
from evenhand.learning.heldout import HeldOut
from evenhand.learning.importance import permutation_importance
from evenhand.learning.verdict import Contest, Predictions
from evenhand.runtime.engines.parallel import in_parallel
from evenhand.runtime.files import write_json
from evenhand.runtime.paths import Paths
from evenhand.runtime.saved_model.store import save_champion
from evenhand.runtime.stage_files.journal import note
from evenhand.runtime.stage_files.results import read_candidate, read_grid, write_expected
from evenhand.runtime.stage_files.tables import read_schema, read_split, read_table
from evenhand.scoring.objective import Objective
from evenhand.settings import ChampionStage, Execution


@dataclass(frozen=True)
class Workshop:
    """Builds the recipe twice, side by side: from the training rows to test it, and from all rows to keep it."""

    builder: Builder
    split: Split
    paths: Paths

    def work(self, job: str) -> dict[str, Any]:
        train, test = self.split.train, self.split.test
        if job == "test":
            return self._test(self.builder.build(train))
        # The user's own test table stays unseen, so that they can go on scoring the saved model on it.
        positions = np.union1d(train, test) if self.builder.table.given_test is None else train
        size = save_champion(self.builder.build(positions), read_schema(self.paths), self.paths.champion)
        return {"bytes": size, "rows": len(positions)}

    def _test(self, champion: Champion) -> dict[str, Any]:
        table, test, objective = self.builder.table, self.split.test, self.builder.contest.objective
        features, truth = table.features.iloc[test], table.labels[test]
        started = time.perf_counter()
        probabilities = champion.probabilities(features)
        speed = len(truth) / (time.perf_counter() - started)
        tested = Predictions(test, truth, table.groups[test], probabilities, champion.decide(probabilities))
        importance = permutation_importance(champion, features, truth, objective, self.builder.resample.seed)
        return {"predictions": tested, "rows_per_second": round(speed), "importance": importance}


def run(settings: ChampionStage, paths: Paths, execution: Execution) -> None:
    table, split, grid = read_table(paths), read_split(paths), read_grid(paths)
    held_out, objective = HeldOut.of(table, split), Objective.of(settings.goal, table.classes)
    candidates = [read_candidate(cell, paths) for cell in grid.cells if cell.folds == len(split.folds)]
    contest = Contest.of(candidates, held_out, objective, settings.champion)
    turns = contest.turns()
    recipe, *others = in_parallel(Contest.choose, contest, [held_out.everything(), *(t for _, t in turns)], execution)
    expected = contest.apply([(rows, other) for (rows, _), other in zip(turns, others, strict=True)])
    workshop = Workshop(Builder(recipe, contest, grid.specs, settings.resample, table, settings.refits), split, paths)
    tested, saved = in_parallel(Workshop.work, workshop, ["test", "save"], execution)
    scores = {
        "cv": verdict.measure(contest.apply([(np.arange(len(held_out.truth)), recipe)]), objective),
        "expected": verdict.measure(expected, objective, settings.seed, contest.side_by_side([recipe, *others])),
        "test": verdict.measure(tested["predictions"], objective, settings.seed),
    }
    write_json(paths.reports / "metrics.json", {"champion": {"name": recipe.name} | _headline(scores, objective)})
    write_expected(expected, table.rows, paths)
    by_class = {
        "expected": verdict.class_results(expected, objective, table.classes),
        "test": verdict.class_results(tested["predictions"], objective, table.classes),
    }
    members = zip(recipe.cells, recipe.blend.weights, strict=True)
    summary = {
        "members": [{"model": cell.model, "remedy": cell.remedy, "weight": weight} for cell, weight in members],
        "scores": scores,
        "gains": recipe.rule.gains,
        "beats_chance": verdict.beats_chance(scores["expected"]),
        "weakest_class": verdict.weakest_class(by_class["expected"]),
        "requirements": verdict.requirements_met(objective, **by_class),
        "importance": tested["importance"],
    }
    write_json(paths.verdict / "verdict.json", summary | saved | by_class)
    note(paths, "champion", rows_per_second=tested["rows_per_second"])


def _headline(scores: dict[str, dict[str, float]], objective: Objective) -> dict[str, Any]:
    """DVC prints a column for each figure, so it gets the main ones. The verdict holds them all."""
    names = ["f1_macro", "f1_macro_low", "f1_macro_high", "f1_weighted", "cost"]
    names += [objective.metric + end for end in ("", "_low", "_high")]
    shown = {
        "cv": names,
        "expected": [*names, "chance", "chance_p_value"],
        "test": [*names, "brier", "calibration_error"],
    }
    return {part: {name: scores[part][name] for name in shown[part] if name in scores[part]} for part in scores}
