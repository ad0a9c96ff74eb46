"""The held-out rows of all folds, end to end: the order in which every cell's scores are stored."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evenhand.learning.rows import thin
from evenhand.table.shares import Shares
from evenhand.table.table import Split, Table

BASIS_ROWS = 100_000
SHARED_ERROR = 2 / 3  # of Nadeau and Bengio's term. With all of it, intervals on random folds cover 98% of the time
FEWEST_STRETCHES = 8
AMPLE_CLASSES = 100  # with more, fewer rows are used, so that rows times classes stays bounded


@dataclass(frozen=True)
class Basis:
    """The held-out rows on which a rule or a choice is based."""

    rows: np.ndarray  # indexes into the held-out rows
    truth: np.ndarray
    weights: np.ndarray  # how many rows each stands for, at the real class shares
    repeats: int = 1

    def thinned(self, most: int) -> "Basis":
        crowding = max(np.count_nonzero(np.bincount(self.truth)) / AMPLE_CLASSES, 1)
        kept, stands_for = thin(self.truth, round(most / crowding), seed=0)
        return replace(self, rows=self.rows[kept], truth=self.truth[kept], weights=self.weights[kept] * stands_for)


def resampled_units(table: Table) -> np.ndarray:
    """Each row's group. In time order, neighbours are alike too, so whole stretches of groups are the units."""
    if table.times is None:
        return table.groups
    _, group, sizes = np.unique(table.groups, return_inverse=True, return_counts=True)
    order = np.argsort(np.bincount(group, np.unique(table.times, return_inverse=True)[1]) / sizes, kind="stable")
    stretches, earlier = max(round(len(group) ** (1 / 3)), FEWEST_STRETCHES), np.cumsum(sizes[order]) - sizes[order]
    return (earlier * stretches // len(group))[np.argsort(order)][group]


@dataclass(frozen=True)
class HeldOut:
    positions: np.ndarray
    truth: np.ndarray
    groups: np.ndarray  # the units that are resampled
    repeat: np.ndarray
    fold: np.ndarray
    folds: list[tuple[int, int]]  # each one's repeat and number
    in_time_order: bool
    shares: Shares | None = None  # the real ones, where they are not those of these rows

    @classmethod
    def of(cls, table: Table, split: Split, shares: Shares | None = None) -> "HeldOut":
        positions = np.concatenate([fold.scored for fold in split.folds])
        folds = [(fold.repeat, fold.number) for fold in split.folds]
        repeat, number = np.repeat(folds, [len(fold.scored) for fold in split.folds], axis=0).T
        truth, groups = table.labels[positions], resampled_units(table)[positions]
        return cls(positions, truth, groups, repeat, number, folds, table.times is not None, shares)

    def weights_of(self, rows: np.ndarray | slice) -> np.ndarray | None:
        return self.shares.weights(self.truth[rows]) if self.shares else None

    @cached_property
    def weights(self) -> np.ndarray | None:
        return self.weights_of(slice(None))

    @property
    def repeats(self) -> int:
        return int(self.repeat.max()) + 1

    @property
    def fit(self) -> np.ndarray:
        """Which of `folds` each row was scored in."""
        return self.repeat * (len(self.folds) // self.repeats) + self.fold

    @property
    def widening(self) -> float:
        """Folds share training rows, so their errors do not average out fully (Nadeau and Bengio 2003)."""
        folds, shared = len(self.folds) // self.repeats, 1 if self.in_time_order else SHARED_ERROR
        return float(np.sqrt(1 + shared * folds / max(folds - 1, 1)))

    def everything(self) -> Basis:
        return self.basis(np.arange(len(self.truth)), self.repeats)

    def turns(self) -> list[tuple[np.ndarray, Basis]]:
        """Each fold's rows, with the rows that may tune what is scored on them: its repeat's other folds.

        In time order those are the earlier folds, so the first has no turn.
        """
        turns = []
        for repeat, number in self.folds:
            same_repeat = self.repeat == repeat
            others = np.flatnonzero(same_repeat & (self.fold < number if self.in_time_order else self.fold != number))
            if len(others):
                turns.append((np.flatnonzero(same_repeat & (self.fold == number)), self.basis(others)))
        return turns

    def basis(self, rows: np.ndarray, repeats: int = 1) -> Basis:
        # The lightest row counts as one, so that an enriched class is trusted for the rows that it has.
        weights = self.shares.weights(self.truth[rows]) if self.shares else np.ones(len(rows))
        return Basis(rows, self.truth[rows], weights / weights.min() / repeats, repeats).thinned(BASIS_ROWS)
