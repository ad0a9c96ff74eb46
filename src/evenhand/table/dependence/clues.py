"""Columns in the two forms that the search needs: numbered values, and points in space."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evenhand.table.encoding.quantities import Scale
from evenhand.table.kinds import Column

MOST_COLUMNS = 200
MOST_CELLS = 20_000_000
LEVEL_DIMENSIONS, TEXT_DIMENSIONS = 4, 64
TEXT_START = 400  # characters


@dataclass(frozen=True)
class Clue:
    name: str
    kind: str  # a column's kind, or `code` for whole numbers that name things
    values: pd.Series
    codes: np.ndarray  # each row's place among the distinct values, -1 for a blank; in order, for numbers and dates
    sizes: np.ndarray  # the rows of each value
    points: np.ndarray  # like values lie close. A column that is no feature has no dimensions
    can_name: bool  # it holds categories or whole numbers

    @property
    def is_feature(self) -> bool:
        return self.points.shape[1] > 0

    @property
    def in_file_order(self) -> bool:
        steps = np.diff(self.codes[self.codes >= 0])
        return bool(min(np.sum(steps < 0), np.sum(steps > 0)) < 0.01 * len(steps))


def gather_clues(
    features: Mapping[str, Column], identifiers: Mapping[str, Column], rows: np.ndarray, random: np.random.Generator
) -> list[Clue]:
    """Of a wide table, the columns that are likeliest to name or date a row: words, whole numbers, the outermost."""
    ranks = {
        name: (column.kind == "number" and not column.is_whole, column.kind == "number", min(at, len(features) - at))
        for at, (name, column) in enumerate(features.items())
    }
    chosen = set(sorted(ranks, key=ranks.__getitem__)[: min(MOST_COLUMNS, max(10, MOST_CELLS // len(rows)))])
    clues = [_clue(name, column, rows, random) for name, column in features.items() if name in chosen]
    return clues + [_clue(name, column, rows, None) for name, column in identifiers.items()]


def points_of(clues: Iterable[Clue], rows: np.ndarray) -> np.ndarray:
    return np.hstack([np.empty((len(rows), 0), np.float32), *(clue.points[rows] for clue in clues)])


def _clue(name: str, column: Column, rows: np.ndarray, random: np.random.Generator | None) -> Clue:
    values, kind = pd.Series(column.values.take(rows)).reset_index(drop=True), column.kind
    codes, distinct = pd.factorize(values, sort=kind in ("number", "date"))
    sizes = np.bincount(codes[codes >= 0], minlength=1)
    # Among quantities that are this far apart, no value is ten times as common as the usual one, but perhaps zero.
    if column.is_whole and len(sizes) > 20 and np.ptp(distinct) > 3 * len(sizes):
        kind = "code" if np.sort(sizes)[-5] > 10 * np.median(sizes) else kind
    if random is None:
        points = np.empty((len(rows), 0))
    elif kind == "text":
        points = _text_points(pd.Series(distinct), random)[codes]
    elif kind in ("category", "code"):
        points = random.normal(0, LEVEL_DIMENSIONS**-0.5, (len(sizes) + 1, LEVEL_DIMENSIONS)).astype(np.float32)[codes]
    else:
        numbers = np.where(codes < 0, np.nan, values.to_numpy().astype(float))
        points = Scale.learn(numbers[:, None]).apply(numbers[:, None])
    return Clue(name, kind, values, codes, sizes, points.astype(np.float32, copy=False), column.can_name)


def _text_points(texts: pd.Series, random: np.random.Generator) -> np.ndarray:
    """The sum of a random direction for each word, rare words counting most. The last point is for a blank."""
    from scipy.sparse import coo_array  # slow to import, and seldom needed

    words = texts.str[:TEXT_START].str.lower().str.split().explode().dropna()
    codes, distinct = pd.factorize(words)
    rarity = np.log1p(len(texts) / np.bincount(codes))
    counts = coo_array((rarity[codes], (words.index, codes)), shape=(len(texts) + 1, len(distinct)))
    points = counts.tocsr() @ random.standard_normal((len(distinct), TEXT_DIMENSIONS), np.float32)
    return (2 * points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-9)).astype(np.float32)
