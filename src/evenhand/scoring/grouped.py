"""Shares of rows, counted with allowance for rows that come in groups."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evenhand.scoring.metrics import ratio


@dataclass(frozen=True)
class Grouping:
    """Which rows belong together. `least_size` stands in for groups that exist but cannot be seen."""

    numbers: np.ndarray
    least_size: float = 1.0

    def __getitem__(self, rows: np.ndarray) -> "Grouping":
        return Grouping(self.numbers[rows], self.least_size)

    @cached_property
    def _runs(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        order = np.argsort(self.numbers, kind="stable")
        _, starts, sizes = np.unique(self.numbers[order], return_index=True, return_counts=True)
        return order, starts, sizes

    @cached_property
    def size(self) -> float:
        """The mean, over rows, of the size of a row's group."""
        rows, sizes = max(len(self.numbers), 1), self._runs[2]
        return float(max(sizes @ sizes / rows, min(self.least_size, rows), 1))

    def inflation(self, marks: np.ndarray) -> np.ndarray:
        """How many times the groups multiply the variance of each column's mean: the design effect."""
        order, starts, sizes = self._runs
        if len(sizes) == len(marks):
            return np.ones(marks.shape[1])
        shares = marks.mean(axis=0)
        excess = np.add.reduceat(marks[order], starts, dtype=np.int32) - sizes[:, None] * shares
        return ratio((excess**2).sum(axis=0), len(marks) * shares * (1 - shares))

    def likeness(self, marks: np.ndarray) -> float:
        """The correlation within groups, of the column where it is greatest. With no groups to tell, the worst."""
        if self.size == 1:
            return 1.0
        return float(np.clip((self.inflation(marks).max(initial=0) - 1) / (self.size - 1), 0, 1))

    def worth(self, marks: np.ndarray, likeness: float) -> np.ndarray:
        """How many independent rows would tell each column's share as well.

        A few groups can look unrelated by luck, so `likeness` sets a floor under what they show.
        """
        return len(marks) / np.maximum(self.inflation(marks), 1 + (self.size - 1) * likeness)
