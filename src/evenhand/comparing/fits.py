"""The fits of a run so far. Each model is fitted once a sample and fold, however many cells use that fit."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from evenhand.comparing.grid import Cell, Pair, pairs_of
from evenhand.comparing.yardstick import row_losses
from evenhand.learning.crossfit import Outcome, RunTasks, Task
from evenhand.learning.estimators import build, score_kind
from evenhand.learning.sizing import sized
from evenhand.learning.voting import Vote
from evenhand.settings import ModelSpec


@dataclass
class Fits:
    specs: dict[str, ModelSpec]
    truths: list[np.ndarray]  # of each fold's held-out rows
    run: RunTasks
    sizes: dict[str, int]  # by remedy: the most different rows in any fold's sample
    outcomes: dict[Pair, list[Outcome]] = field(default_factory=dict)  # from the first fold on

    def fit(self, pairs: list[Pair], folds: int, title: str, max_rows: int | None = None) -> None:
        """Fit the pairs on the first `folds` folds."""
        specs = [(sized(capped(self.specs[model], max_rows), self.sizes[sample]), sample) for model, sample in pairs]
        tasks = [Task(spec, sample, fold) for spec, sample in specs for fold in range(folds)]
        outcomes = self.run(tasks, title)
        self.outcomes |= {pair: outcomes[at * folds : (at + 1) * folds] for at, pair in enumerate(pairs)}

    def variant(self, cell: Cell, model: str, spec: ModelSpec, **changes: Any) -> Cell:
        """The cell with another model, whose name is new."""
        self.specs[model] = spec
        return replace(cell, model=model, members=[model], parameters=spec.parameters, **changes)

    def error(self, pair: Pair) -> str:
        return next((outcome.error for outcome in self.outcomes[pair] if outcome.error), "")

    def scores(self, pair: Pair, folds: int | None = None) -> np.ndarray:
        return np.concatenate([outcome.scores for outcome in self.outcomes[pair][:folds] if outcome.scores is not None])

    def losses(self, pair: Pair) -> np.ndarray:
        truth = np.concatenate(self.truths[: len(self.outcomes[pair])])
        return row_losses(self.scores(pair), score_kind(build(self.specs[pair[0]], seed=0)), truth)

    def conclude(self, cell: Cell) -> Cell:
        """The cell with its status and notes, now that its fits are done."""
        if cell.status != "ok":
            return cell
        pairs = pairs_of([cell])
        if error := next(filter(None, map(self.error, pairs)), ""):
            return replace(cell, status="failed", note=error)
        facts = [outcome.facts for pair in pairs for outcome in self.outcomes[pair]]
        folds, rows = min(len(self.outcomes[pair]) for pair in pairs), max(fact["rows"] for fact in facts)
        notes = [cell.note, *(fact["note"] for fact in facts)]
        if folds < len(self.truths):
            notes = [f"Lost the race: scored on the first fold only, after training on {rows:,} rows."]
        return replace(cell, note=" ".join(dict.fromkeys(filter(None, notes))), folds=folds, training_rows=rows)

    def cell_scores(self, cell: Cell) -> np.ndarray:
        learner, members = build(self.specs[cell.model], seed=0), pairs_of([cell])
        scores = [self.scores(pair, cell.folds) for pair in members]
        return learner.combine(scores) if isinstance(learner, Vote) else scores[0]

    def seconds(self, cell: Cell) -> float:
        return round(sum(outcome.facts["seconds"] for pair in pairs_of([cell]) for outcome in self.outcomes[pair]), 3)

    def details(self, cell: Cell) -> dict[str, Any]:
        return self.outcomes[cell.pair][0].facts.get("details", {}) if cell.members == [cell.model] else {}


def capped(spec: ModelSpec, max_rows: int | None) -> ModelSpec:
    return spec.model_copy(update={"max_rows": min(filter(None, (spec.max_rows, max_rows)), default=None)})
