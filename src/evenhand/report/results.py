"""A comparison as the report's sections look at it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from evenhand.champion.verdict import Verdict
from evenhand.comparing.grid import Grid
from evenhand.comparison import Comparison
from evenhand.report.candidates import Candidate, Judged, candidates_of
from evenhand.scoring.predictions import Predictions
from evenhand.scoring.segments import Segment, score_segments
from evenhand.settings import BASELINE, Settings
from evenhand.table.schema import Schema
from evenhand.table.table import Split, Table

Row = dict[str, Any]

MOST_CLASSES = 100  # in whatever grows with the classes times something else, such as a matrix
MOST_WATCHED = 20  # in each segment


@dataclass(frozen=True)
class Results(Judged):
    settings: Settings
    data: Row  # reports/data.json
    table: Table
    schema: Schema
    split: Split
    grid: Grid
    verdict: Verdict
    candidates: list[Candidate]  # best first
    confusions: dict[str, np.ndarray]  # by the key of each scored candidate
    seconds: dict[str, float]  # likewise
    effects: list[Row]

    @classmethod
    def of(cls, comparison: Comparison) -> "Results":
        return cls(
            metric=comparison.settings.metric,
            settings=comparison.settings,
            data=comparison.about_data(),
            table=comparison.prepared.table,
            schema=comparison.prepared.schema,
            split=comparison.split,
            grid=comparison.grid,
            verdict=comparison.verdict,
            candidates=candidates_of(comparison.evaluation.leaderboard),
            confusions=comparison.evaluation.confusions,
            seconds=comparison.timing.training.seconds,
            effects=comparison.evaluation.effects,
        )

    @cached_property
    def labels(self) -> list[str]:
        """In the order of every stored matrix."""
        return [row["label"] for row in self.verdict.expected.classes]

    @cached_property
    def shares(self) -> np.ndarray:
        """Of each class in the rows that the scores speak for."""
        if self.verdict.shares:
            return self.verdict.shares.values
        return np.array([self.data["classes"][label] for label in self.labels]) / self.data["rows"]

    @cached_property
    def by_size(self) -> list[int]:
        """The classes' numbers, largest class first: the order in which the report shows them."""
        return sorted(range(len(self.labels)), key=lambda at: -self.shares[at])

    @property
    def scored(self) -> list[Candidate]:
        return [cell for cell in self.candidates if cell.status == "ok"]

    @property
    def failed(self) -> list[Candidate]:
        return [cell for cell in self.candidates if cell.status == "failed"]

    @cached_property
    def finished(self) -> list[Candidate]:
        return [cell for cell in self.candidates if cell.finished]

    @property
    def learners(self) -> list[Candidate]:
        """The finished candidates that look at the features."""
        return [cell for cell in self.finished if cell.family != BASELINE]

    @cached_property
    def classes(self) -> list[Row]:
        """The champion's expected results for the classes that have held-out rows, largest first."""
        rows = self.verdict.expected.classes
        shares = self.confusion.sum(axis=1) / self.confusion.sum()
        present = [rows[at] | {"number": at, "share": shares[at]} for at in self.by_size if rows[at]["support"]]
        return sorted(present, key=lambda row: -row["share"])

    @cached_property
    def watched(self) -> list[int]:
        """The classes that have held-out rows: those with a requirement, then the rarest that can be measured."""
        required = {outcome.label for outcome in self.verdict.requirements}
        ordered = sorted(
            self.classes, key=lambda row: (row["label"] not in required, not row["measurable"], row["share"])
        )
        return [row["number"] for row in ordered]

    @property
    def confusion(self) -> np.ndarray:
        return self.verdict.expected.confusion

    @cached_property
    def mistakes(self) -> np.ndarray:
        """The confusion matrix without its diagonal."""
        return self.confusion - np.diag(np.diag(self.confusion))

    @property
    def predictions(self) -> Predictions:
        return self.verdict.expected.predictions

    @property
    def watched_in_segments(self) -> list[int]:
        """Of two classes, one tells all."""
        return self.watched[: 1 if len(self.labels) == 2 else MOST_WATCHED]

    @cached_property
    def segments(self) -> list[Segment]:
        if not self.settings.data.segments:
            return []
        columns = self.table.segments.iloc[self.predictions.positions].reset_index(drop=True)
        return score_segments(self.predictions, columns, self.watched_in_segments, self.settings.seed, self.table.kinds)

    def taken_for(self, label: int) -> tuple[str, float] | None:
        """The class's commonest wrong answer, and the share of its rows that get it."""
        wrong = self.mistakes[label]
        return (self.labels[wrong.argmax()], wrong.max() / self.confusion[label].sum()) if wrong.any() else None
