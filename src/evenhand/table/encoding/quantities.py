"""Numbers and dates, on one scale."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, groupby
from typing import Any

import numpy as np
import pandas as pd

STRAIGHT_SPREADS = 3  # a number's scale is nearly linear this far from its median, and logarithmic beyond
STATISTICS_ROWS = 50_000  # medians and spreads settle long before this
BATCH_CELLS = 4_000_000
SEASONS_SHOW_DAYS = 700
DATE_PARTS = 4  # days, month, weekday and hour


@dataclass(frozen=True)
class Scale:
    """Centres numbers and draws in their tails, so that outliers do not rule linear models and distances."""

    median: np.ndarray  # each has an entry for each column
    spread: np.ndarray
    mean: np.ndarray
    deviation: np.ndarray

    @classmethod
    def learn(cls, values: np.ndarray) -> "Scale":
        ordered = np.sort(np.where(np.isfinite(values), values, np.nan), axis=0)  # gaps come last
        filled = ~np.isnan(ordered)
        filled[0] = True  # an empty column is learned as a single zero
        ordered = np.nan_to_num(ordered, copy=False)
        low, median, high = (_quantile(ordered, filled.sum(axis=0), share) for share in (0.1, 0.5, 0.9))
        distance = np.abs(ordered - median).mean(axis=0, where=filled)
        spread = STRAIGHT_SPREADS * _nonzero((high - low) / 2, _nonzero(distance, 1))
        squashed = cls(median, spread, np.zeros(1), np.ones(1)).apply(ordered)
        deviation = np.where(distance > 0, squashed.std(axis=0, where=filled), 1)
        return cls(median, spread, squashed.mean(axis=0, where=filled), _nonzero(deviation, 1))

    def apply(self, values: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            centred = np.nan_to_num(np.clip((values - self.median) / self.spread, -1e12, 1e12), copy=False)
        return (np.arcsinh(centred) - self.mean) / self.deviation


@dataclass(frozen=True)
class Quantities:
    """A gap takes its column's median, and a flag."""

    kinds: dict[str, str]  # number or date
    scale: Scale
    with_gaps: list[str]
    limits: dict[int, tuple[float, float]] = field(default_factory=dict)  # of some of the numbers, by place

    @classmethod
    def learn(cls, features: pd.DataFrame, kinds: Mapping[str, str]) -> "Quantities":
        sample = features.iloc[:: 1 + len(features) // STATISTICS_ROWS]
        has_gaps = features[list(kinds)].isna().to_numpy(dtype=bool).any(axis=0)
        with_gaps = [name for name, gaps in zip(kinds, has_gaps, strict=True) if gaps]
        numbers = _as_numbers(sample, kinds)
        limits = _date_limits(numbers, kinds)
        return cls(dict(kinds), Scale.learn(_limited(numbers, limits)), with_gaps, limits)

    def scaled(self, features: pd.DataFrame) -> np.ndarray:
        scaled = np.empty((len(features), len(self.scale.median)), np.float32)
        batch = 1 + BATCH_CELLS // max(scaled.shape[1], 1)
        for start in range(0, len(features), batch):
            rows = slice(start, start + batch)
            scaled[rows] = self.scale.apply(_limited(_as_numbers(features.iloc[rows], self.kinds), self.limits))
        return scaled

    def gaps(self, features: pd.DataFrame) -> np.ndarray:
        return features[self.with_gaps].isna().to_numpy() if self.with_gaps else np.empty((len(features), 0))

    def of_row(self, values: Mapping[str, Any]) -> tuple[np.ndarray, np.ndarray]:
        """`scaled` and `gaps`, for one row."""
        parts = (_date_parts(values[name]) if kind == "date" else [values[name]] for name, kind in self.kinds.items())
        numbers = np.array([list(chain.from_iterable(parts))], dtype=float)
        return self.scale.apply(_limited(numbers, self.limits)), np.array(
            [[pd.isna(values[name]) for name in self.with_gaps]]
        )


def _as_numbers(features: pd.DataFrame, kinds: Mapping[str, str]) -> np.ndarray:
    blocks = [np.empty((len(features), 0))]
    for kind, names in groupby(kinds, kinds.get):  # runs of numbers are taken whole, as there may be thousands
        if kind == "number":
            blocks.append(features[list(names)].to_numpy(dtype=float, na_value=np.nan))
        else:
            blocks += [part[:, None] for name in names for part in _date_parts(features[name])]
    return np.hstack(blocks)


def _date_parts(dates: pd.Series | pd.Timestamp) -> Iterator[np.ndarray]:
    # Counted in nanoseconds, a placeholder such as 9999-12-31 would overflow.
    days, fields = (dates - pd.Timestamp(0, unit="s")) / np.timedelta64(1, "D"), getattr(dates, "dt", dates)
    for part in (days, fields.month, fields.day_of_week, fields.hour):
        yield np.asarray(part, dtype=float)


def _date_limits(numbers: np.ndarray, kinds: Mapping[str, str]) -> dict[int, tuple[float, float]]:
    """Every new row is later than the training rows, and a trend must not be drawn out to meet it.

    In under two years the month only repeats the day count. Their weights would cancel until the next New Year.
    """
    limits, place = dict[int, tuple[float, float]](), 0
    for kind in kinds.values():
        if kind == "date" and not np.isnan(days := numbers[:, place]).all():
            first, last = float(np.nanmin(days)), float(np.nanmax(days))
            limits |= {place: (first, last)} | ({place + 1: (1.0, 1.0)} if last - first < SEASONS_SHOW_DAYS else {})
        place += DATE_PARTS if kind == "date" else 1
    return limits


def _limited(numbers: np.ndarray, limits: Mapping[int, tuple[float, float]]) -> np.ndarray:
    for place, (low, high) in limits.items():
        numbers[:, place] = numbers[:, place].clip(low, high)
    return numbers


def _quantile(ordered: np.ndarray, counts: np.ndarray, share: float) -> np.ndarray:
    """Of each column's first `counts` values. NumPy's `nanquantile` would loop over the columns in Python."""
    place, columns = share * (counts - 1), np.arange(len(counts))
    below, above = ordered[np.floor(place).astype(int), columns], ordered[np.ceil(place).astype(int), columns]
    return below + (above - below) * (place % 1)


def _nonzero(values: np.ndarray, otherwise: np.ndarray | float) -> np.ndarray:
    return np.where(values != 0, values, otherwise)
