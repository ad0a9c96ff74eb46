"""Numbers and dates, on one scale."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import pandas as pd

STRAIGHT_SPREADS = 3  # a number's scale is nearly linear this far from its median, and logarithmic beyond
STATISTICS_ROWS = 50_000  # medians and spreads settle long before this
BATCH_CELLS = 4_000_000
DATE_PARTS = ("", " (month)", " (weekday)", " (hour)")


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

    @classmethod
    def learn(cls, features: pd.DataFrame, kinds: Mapping[str, str]) -> "Quantities":
        sample = features.iloc[:: 1 + len(features) // STATISTICS_ROWS]
        has_gaps = features[list(kinds)].isna().to_numpy(dtype=bool).any(axis=0)
        with_gaps = [name for name, gaps in zip(kinds, has_gaps, strict=True) if gaps]
        return cls(dict(kinds), Scale.learn(_as_numbers(sample, kinds)), with_gaps)

    @property
    def names(self) -> list[str]:
        return [name + part for name, kind in self.kinds.items() for part in (DATE_PARTS if kind == "date" else [""])]

    def scaled(self, features: pd.DataFrame) -> np.ndarray:
        scaled = np.empty((len(features), len(self.scale.median)), np.float32)
        batch = 1 + BATCH_CELLS // max(scaled.shape[1], 1)
        for start in range(0, len(features), batch):
            rows = slice(start, start + batch)
            scaled[rows] = self.scale.apply(_as_numbers(features.iloc[rows], self.kinds))
        return scaled

    def gaps(self, features: pd.DataFrame) -> np.ndarray:
        return features[self.with_gaps].isna().to_numpy() if self.with_gaps else np.empty((len(features), 0))


def _as_numbers(features: pd.DataFrame, kinds: Mapping[str, str]) -> np.ndarray:
    blocks = [np.empty((len(features), 0))]
    for kind, names in groupby(kinds, kinds.get):  # runs of numbers are taken whole, as there may be thousands
        if kind == "number":
            blocks.append(features[list(names)].to_numpy(dtype=float, na_value=np.nan))
        else:
            blocks += [part[:, None] for name in names for part in _date_parts(features[name])]
    return np.hstack(blocks)


def _date_parts(dates: pd.Series) -> Iterator[np.ndarray]:
    days = (dates - pd.Timestamp(0)) / pd.Timedelta(days=1)
    for part in (days, dates.dt.month, dates.dt.day_of_week, dates.dt.hour):
        yield part.to_numpy(dtype=float, na_value=np.nan)


def _quantile(ordered: np.ndarray, counts: np.ndarray, share: float) -> np.ndarray:
    """Of each column's first `counts` values. NumPy's `nanquantile` would loop over the columns in Python."""
    place, columns = share * (counts - 1), np.arange(len(counts))
    below, above = ordered[np.floor(place).astype(int), columns], ordered[np.ceil(place).astype(int), columns]
    return below + (above - below) * (place % 1)


def _nonzero(values: np.ndarray, otherwise: np.ndarray | float) -> np.ndarray:
    return np.where(values != 0, values, otherwise)
