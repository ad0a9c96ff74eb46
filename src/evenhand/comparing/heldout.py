"""The held-out rows of all folds, end to end: the order in which every cell's scores are stored."""

from dataclasses import dataclass

import numpy as np

from evenhand.learning.rows import thin
from evenhand.table.table import Split, Table

BASIS_ROWS = 100_000


@dataclass(frozen=True)
class Basis:
    """The held-out rows on which a rule or a choice is based."""

    rows: np.ndarray  # indexes into the held-out rows
    truth: np.ndarray
    weights: np.ndarray  # how many of the table's rows each stands for

    def thinned(self, most: int) -> "Basis":
        kept, stands_for = thin(self.truth, most, seed=0)
        return Basis(self.rows[kept], self.truth[kept], self.weights[kept] * stands_for)


@dataclass(frozen=True)
class HeldOut:
    positions: np.ndarray
    truth: np.ndarray
    groups: np.ndarray
    repeat: np.ndarray
    fold: np.ndarray
    folds: list[tuple[int, int]]  # each one's repeat and number
    in_time_order: bool

    @classmethod
    def of(cls, table: Table, split: Split) -> "HeldOut":
        positions = np.concatenate([fold.scored for fold in split.folds])
        folds = [(fold.repeat, fold.number) for fold in split.folds]
        repeat, number = np.repeat(folds, [len(fold.scored) for fold in split.folds], axis=0).T
        truth, groups = table.labels[positions], table.groups[positions]
        return cls(positions, truth, groups, repeat, number, folds, in_time_order=table.times is not None)

    @property
    def repeats(self) -> int:
        return int(self.repeat.max()) + 1

    @property
    def widening(self) -> float:
        """Folds share training rows, so their errors do not average out fully (Nadeau and Bengio 2003)."""
        folds = len(self.folds) // self.repeats
        return float(np.sqrt(1 + folds / max(folds - 1, 1)))

    def everything(self) -> Basis:
        rows = np.arange(len(self.truth))
        return Basis(rows, self.truth, np.full(len(rows), 1 / self.repeats)).thinned(BASIS_ROWS)

    def turns(self) -> list[tuple[np.ndarray, Basis]]:
        """Each fold's rows, with the rows that may tune what is scored on them: its repeat's other folds.

        In time order those are the earlier folds, so the first has none.
        """
        turns = []
        for repeat, number in self.folds:
            same_repeat = self.repeat == repeat
            others = np.flatnonzero(same_repeat & (self.fold < number if self.in_time_order else self.fold != number))
            basis = Basis(others, self.truth[others], np.ones(len(others))).thinned(BASIS_ROWS)
            turns.append((np.flatnonzero(same_repeat & (self.fold == number)), basis))
        return turns
