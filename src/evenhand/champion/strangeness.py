"""Naming the columns of new rows that can be read, but are far from anything that the champion learned from.

The bars are wide: this is for a changed unit or a broken export. `evenhand check` finds gradual drift.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import sqrt
from typing import Any

import numpy as np

from evenhand.champion.marks import DECADE
from evenhand.champion.profile import POINTS, ColumnSummary
from evenhand.table.losses import FEW_LEVELS, FEWEST_CELLS, Losses

NOTABLE = 0.1  # a share of the rows
TAIL, FAR_SHIFT = 0.01, 0.5  # a column has moved if this much more of it lies in one of training's tails
FEWEST_ROWS = 10  # from which a column's shape is judged, and not only each value
MOST_SAMPLED = 5000


def plausible_range(summary: ColumnSummary) -> tuple[float, float]:
    """Training's range with as much again on each side. Amounts that were well above zero must stay so."""
    low, high = summary.quantiles[0], summary.quantiles[-1]
    room = max(high - low, DECADE if summary.kind == "date" else 0)
    ahead = max(10 * room, 0 if summary.kind == "date" else abs(high)) if summary.clock else room
    return max(low - room, low / 20) if low > 0 and summary.kind == "number" else low - room, high + ahead


@dataclass
class Glimpse:
    """Evenly spaced values from one column of numbers or dates."""

    summary: ColumnSummary
    plausible: tuple[float, float]
    sample: np.ndarray = field(default_factory=lambda: np.empty(0))
    step: int = 1

    def add(self, values: np.ndarray) -> None:
        if self.summary.kind == "date":
            values = (values - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
        self.sample = np.concatenate([self.sample, values[:: self.step]])
        while len(self.sample) > MOST_SAMPLED:
            self.sample, self.step = self.sample[::2].copy(), 2 * self.step

    def doubt(self, name: str) -> str | None:
        values = self.sample[~np.isnan(self.sample)]
        wild = values[(values < self.plausible[0]) | (values > self.plausible[1])]
        if len(values) >= FEWEST_ROWS and not self.summary.clock and self._has_moved(np.sort(values)):
            found = f"most of its values run from {self._range(*np.quantile(values, [0.01, 0.99]))}"
            usual = self._range(self.summary.quantile(0.01), self.summary.quantile(0.99))
        elif len(wild) > NOTABLE * len(self.sample):
            found = f"it has values such as {self._shown(wild[0])}"
            usual = self._range(self.summary.quantile(0), self.summary.quantile(1))
        else:
            return None
        advice = "Check how they are written." if self.summary.kind == "date" else "Check its unit."
        return f"{name!r} is far from the training rows: {found}, where training's ran from {usual}. {advice}"

    def _has_moved(self, ascending: np.ndarray) -> bool:
        edges, points, rows = np.array(self.summary.quantiles), np.array(POINTS), len(ascending)
        under, up_to = (np.searchsorted(ascending, edges, side) / rows for side in ("left", "right"))
        # Only the tails count: a sorted or filtered file may well lie in one part of the usual range.
        tails = (points <= TAIL) | (points >= 1 - TAIL)
        crossed = np.maximum(under - points, points - up_to)[tails].max() > FAR_SHIFT + 1.5 / sqrt(rows)
        # A column that is mostly zeros crosses little, but its large values vanish.
        reached = edges[(1 - points) * rows >= FEWEST_ROWS].max()
        return bool(crossed or (0 < ascending[-1] < reached / 20))

    def _range(self, low: float, high: float) -> str:
        return f"{self._shown(low)} to {self._shown(high)}"

    def _shown(self, value: float) -> str:
        return str(np.datetime64(int(value // 1), "D")) if self.summary.kind == "date" else f"{value:.6g}"


class Watch:
    """Watches one set of rows go by. Without summaries, it can name only what is blank, unreadable or unseen."""

    def __init__(self, summaries: Mapping[str, ColumnSummary], ranges: Mapping[str, tuple[float, float]]) -> None:
        self.summaries = summaries
        self.glimpses = {name: Glimpse(summaries[name], plausible) for name, plausible in ranges.items()}

    def add(self, columns: Mapping[str, Any]) -> None:
        for name, glimpse in self.glimpses.items():
            glimpse.add(columns[name])

    def doubts(self, losses: Mapping[str, Losses]) -> list[str]:
        """At most one sentence for each column."""
        found = (
            _lost(own, self.summaries.get(name))
            or _blank(own, self.summaries.get(name))
            or (self.glimpses[name].doubt(name) if name in self.glimpses else None)
            for name, own in losses.items()
            if own.rows
        )
        return [doubt for doubt in found if doubt]


def _lost(losses: Losses, summary: ColumnSummary | None) -> str | None:
    if not losses.lost:
        return None
    if losses.kind != "category":
        notable = losses.lost == losses.filled or losses.lost > max(1, losses.filled / 100)
        return f"{losses.description} Such cells are read as missing." if notable else None
    expected = summary.unseen if summary else float(len(losses.notation.levels) > FEW_LEVELS)
    return losses.description if _too_many(losses.lost, losses.rows, expected) else None


def _blank(losses: Losses, summary: ColumnSummary | None) -> str | None:
    blank = losses.rows - losses.filled
    found = f"{losses.name!r} is empty in {blank:,} of {losses.rows:,} rows"
    if summary is None:
        return f"{found}." if blank == losses.rows >= FEWEST_CELLS else None
    notable = blank >= min(FEWEST_CELLS, max(losses.rows, 2)) and _too_many(blank, losses.rows, summary.missing)
    return f"{found}, against {summary.missing:.0%} of the training rows." if notable else None


def _too_many(count: int, rows: int, usual: float) -> bool:
    """More than chance explains, and enough to matter."""
    allowed = max(NOTABLE * rows * (1 - usual), 4 * sqrt(rows * usual * (1 - usual)))
    return count - rows * usual > allowed and usual**count < 0.001  # in a row or two, deviations tell too little
