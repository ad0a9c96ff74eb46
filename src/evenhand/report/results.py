"""What the earlier stages saved, as plain data. Reading it imports no learner: scikit-learn takes a second to load."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from evenhand.report.wording import METRIC_NAMES, cell_name
from evenhand.runtime.files import read_csv, read_json
from evenhand.runtime.paths import Paths
from evenhand.scoring.metrics import direction
from evenhand.settings import BASELINE, Settings

Row = dict[str, Any]


@dataclass(frozen=True)
class Results:
    settings: Settings
    data: Row  # reports/data.json
    split: Row
    verdict: Row
    cells: list[Row]  # the leaderboard's rows, best first, each with what else is known of its cell
    effects: list[Row]
    first_fold: Row  # its encoded columns, and each remedy's sample
    paths: Paths

    @property
    def champion(self) -> Row:
        """Its `cv`, `expected` and `test` scores."""
        return self.verdict["scores"]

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
        return [row["label"] for row in self.verdict["expected"]["classes"]]

    @cached_property
    def by_size(self) -> list[int]:
        """The classes' numbers, largest class first: the order in which the report shows them."""
        return sorted(range(len(self.labels)), key=lambda at: -self.data["classes"][self.labels[at]])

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
        rows = self.verdict["expected"]["classes"]
        present = [rows[at] | {"number": at} for at in self.by_size if rows[at]["support"]]
        return sorted(present, key=lambda row: -row["support"])

    @cached_property
    def confusion(self) -> np.ndarray:
        return np.array(self.verdict["expected"]["confusion"])

    def expected(self, name: str) -> np.ndarray:
        """The champion's `row`, `truth`, `predicted` or `probabilities` on rows that took no part in choosing it."""
        return np.load(self.paths.verdict / f"{name}.npy")

    def first_fold_scores(self, cell: Row) -> tuple[np.ndarray, np.ndarray]:
        """The cell's scores for the first fold's held-out rows, and those rows' classes."""
        truth = np.load(self.paths.resampled / "fold0" / "truth.npy")
        scores = np.load(self.paths.scores / f"{cell['model']}+{cell['sample']}.npy", mmap_mode="r")
        return np.array(scores[: len(truth)]), truth


def read_results(settings: Settings, paths: Paths) -> Results:
    data, split = read_json(paths.prepared / "data.json"), read_json(paths.split / "split.json")
    return Results(
        settings=settings,
        data=data | {"findings": data["findings"] + split["findings"]},
        split=split,
        verdict=read_json(paths.verdict / "verdict.json"),
        cells=_read_cells(paths),
        effects=read_json(paths.evaluation / "effects.json"),
        first_fold=read_json(paths.resampled / "index.json")["folds"][0],
        paths=paths,
    )


def read_board(reports: Path) -> list[Row]:
    """A cell that lost a race has scores but is not `finished`: they come from other rows, and are not comparable."""
    board = read_csv(reports / "leaderboard.csv", text=["model", "remedy", "note", "family"])
    board["finished"] = (board["status"] == "ok") & (board["folds"] == board["folds"].max())
    rows = board.astype(object).where(board.notna(), None).to_dict("records")
    return [row | {"name": cell_name(row["model"], row["remedy"])} for row in rows]


def _read_cells(paths: Paths) -> list[Row]:
    plans = {(cell["model"], cell["remedy"]): cell for cell in read_json(paths.scores / "cells.json")["cells"]}
    workings, confusions = read_json(paths.training)["cells"], read_json(paths.evaluation / "confusions.json")
    cells = []
    for row in read_board(paths.reports):
        key = f"{row['model']}+{row['remedy']}"
        cells.append(
            plans[row["model"], row["remedy"]] | workings.get(key, {}) | row | {"confusion": confusions.get(key)}
        )
    return cells
