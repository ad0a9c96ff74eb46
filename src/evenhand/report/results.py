"""A comparison as the report's sections look at it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from evenhand.champion.verdict import Verdict
from evenhand.comparing.grid import FirstFold
from evenhand.comparison import Comparison
from evenhand.report.wording import METRIC_NAMES, cell_name
from evenhand.scoring.metrics import direction
from evenhand.scoring.predictions import Predictions
from evenhand.scoring.segments import Segment, score_segments
from evenhand.settings import BASELINE, Settings
from evenhand.table.schema import Schema
from evenhand.table.table import Split, Table

Row = dict[str, Any]

MOST_CLASSES = 100  # in whatever grows with the classes times something else, such as a matrix
MOST_WATCHED = 20  # in each segment


@dataclass(frozen=True)
class Results:
    settings: Settings
    data: Row  # reports/data.json
    table: Table
    split: Split
    verdict: Verdict
    cells: list[Row]  # the leaderboard's rows, best first, each with what else is known of its cell
    effects: list[Row]
    first_fold: FirstFold
    schema: Schema

    @classmethod
    def of(cls, comparison: Comparison) -> "Results":
        return cls(
            comparison.settings,
            comparison.about_data(),
            comparison.prepared.table,
            comparison.split,
            comparison.verdict,
            _cell_rows(comparison),
            comparison.evaluation.effects,
            comparison.grid.first_fold,
            comparison.prepared.schema,
        )

    @property
    def champion(self) -> Row:
        """Its `cv`, `expected` and `test` scores."""
        return self.verdict.scores

    @property
    def metric(self) -> str:
        return self.settings.metric

    @property
    def metric_name(self) -> str:
        return METRIC_NAMES[self.metric]

    @property
    def sign(self) -> int:
        return direction(self.metric)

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

    @cached_property
    def finished(self) -> list[Row]:
        return [cell for cell in self.cells if cell["finished"]]

    @cached_property
    def learners(self) -> list[Row]:
        """The finished cells that look at the features."""
        return [cell for cell in self.finished if cell["family"] != BASELINE]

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

    @cached_property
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

    def first_fold_scores(self, cell: Row) -> tuple[np.ndarray, np.ndarray]:
        """The cell's scores for the first fold's held-out rows, and those rows' classes."""
        return cell["scores"][: len(self.first_fold.truth)], self.first_fold.truth


def board_rows(board: pd.DataFrame) -> list[Row]:
    """A cell that lost a race has scores but is not `finished`: they come from other rows, and are not comparable."""
    board = board.assign(finished=(board["status"] == "ok") & (board["folds"] == board["folds"].max()))
    rows = board.astype(object).where(board.notna(), None).to_dict("records")
    return [row | {"name": cell_name(row["model"], row["remedy"])} for row in rows]


def _cell_rows(comparison: Comparison) -> list[Row]:
    grid, rows = comparison.grid, []
    cells = {(cell.model, cell.remedy): cell for cell in grid.cells}
    for row in board_rows(comparison.evaluation.leaderboard):
        cell = cells[row["model"], row["remedy"]]
        own = {"seconds": comparison.timing.training.seconds.get(cell.name), "scores": grid.scores.get(cell.pair)}
        own["confusion"] = comparison.evaluation.confusions.get(cell.name)
        rows.append(vars(cell) | grid.details.get(cell.name, {}) | own | row)
    return rows
