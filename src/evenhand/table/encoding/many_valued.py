"""Columns with too many values for a code each: postcodes, products, managers, and pairs of those."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix

from evenhand.table.encoding.categories import MOST_LEVELS, class_counts, contrasts, profiles
from evenhand.table.encoding.keys import pair_keys, places_among, value_keys
from evenhand.table.encoding.layout import Columns

MOST_CONTRASTS = 3  # so that a column's width does not grow with the classes
MOST_PAIRED = 8
MOST_SEARCHED = 200  # whole-number columns; a table with more holds counts or readings, not codes
SEARCHED_ROWS = 50_000
CODE_DEVIATIONS = 6
DOUBT = 10
INDICATOR = 0.5  # a rare level's weight is then held back four times as hard as a measurement's


@dataclass(frozen=True)
class Levels:
    """Trees get each level's size and class profile. Linear learners get a sparse column for each level."""

    columns: list[str]  # one, or a pair
    keys: np.ndarray  # sorted
    values: np.ndarray  # a row for each level, and a last one for unseen levels
    repeated: np.ndarray  # the keys of the levels with several rows, which alone are worth a column

    @classmethod
    def learn(
        cls, columns: list[str], features: pd.DataFrame, labels: np.ndarray, parts: np.ndarray
    ) -> tuple["Levels", Columns]:
        """Also the rows as encoded. Their values come from the other `parts`, or learners would trust them blindly."""
        keys, found = np.unique(_keys(columns, features), return_inverse=True)
        shape = len(keys) + 1, labels.max() + 1
        counts = class_counts(found, labels, *shape)
        shares = counts.sum(axis=0) / len(labels)
        axes = contrasts(counts, min(shape[1] - 1, MOST_CONTRASTS) if len(columns) == 1 else 1)

        def describe(counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
            return np.column_stack([profiles(counts, shares, DOUBT) @ axes, np.log1p(sizes) / 2]).astype(np.float32)

        own = np.empty((len(labels), axes.shape[1] + 1), np.float32)
        for part in np.unique(parts):
            inside = parts == part
            others = (counts - class_counts(found[inside], labels[inside], *shape))[found[inside]]
            own[inside] = describe(others, others.sum(axis=1) / max(1 - inside.mean(), 1e-9))
        sizes = counts.sum(axis=1)
        levels = cls(columns, keys, describe(counts, sizes), keys[sizes[:-1] > 1])
        return levels, (own, levels.apply(features)[1])

    @property
    def width(self) -> int:
        return self.values.shape[1]

    def apply(self, features: pd.DataFrame) -> Columns:
        keys = _keys(self.columns, features)
        places = places_among(self.repeated, keys)
        starts, marked = np.append(0, np.cumsum(places >= 0)), places[places >= 0]
        marks = np.full(len(marked), INDICATOR, np.float32), marked, starts
        return self.values[places_among(self.keys, keys)], csr_matrix(marks, (len(keys), len(self.repeated)))


def many_valued(
    features: pd.DataFrame, kinds: Mapping[str, str], labels: np.ndarray, groups: np.ndarray
) -> list[list[str]]:
    """Each such column; then, where they make up most of the table, pairs of them."""
    if labels.min() == labels.max():
        return []
    names = [name for name, kind in kinds.items() if kind == "category" and features[name].nunique() > MOST_LEVELS]
    rows = slice(None, None, 1 + len(labels) // SEARCHED_ROWS)
    whole = _whole_numbers(features, kinds)
    names += [name for name in whole if _are_codes(features[name].to_numpy()[rows], labels[rows], groups[rows])]
    paired = names[:MOST_PAIRED] if 2 * len(names) > len(kinds) else []
    return [[name] for name in names] + [list(pair) for pair in combinations(paired, 2)]


def _keys(columns: list[str], features: pd.DataFrame) -> np.ndarray:
    return reduce(pair_keys, (value_keys(features[name]) for name in columns))


def _whole_numbers(features: pd.DataFrame, kinds: Mapping[str, str]) -> list[str]:
    numbers = [name for name, kind in kinds.items() if kind == "number"]
    head = features.iloc[:200][numbers].to_numpy(dtype=float)
    fractional = (head > np.floor(head)).any(axis=0)
    whole = [name for name, is_fractional in zip(numbers, fractional, strict=True) if not is_fractional]
    return whole if len(whole) <= MOST_SEARCHED else []


def _are_codes(values: np.ndarray, labels: np.ndarray, groups: np.ndarray) -> bool:
    """A measurement's neighbouring values are about as common as each other and have like classes. Codes' do not."""
    distinct, found = np.unique(values, return_inverse=True)
    if len(distinct) <= MOST_LEVELS:
        return False
    once = np.unique(groups * len(distinct) + found, return_index=True)[1]  # a group's rows are one piece of evidence
    counts = class_counts(found[once], labels[once], len(distinct), labels.max() + 1)
    sizes = np.log(counts.sum(axis=1))
    if np.mean(np.diff(sizes) ** 2) <= sizes.var():  # a correlation of a half, from each value to the next
        return False
    counts = counts[counts.sum(axis=1) > 1]
    neighbours = counts[: len(counts) // 2 * 2].reshape(-1, 2, counts.shape[1])
    by_class, by_value = neighbours.sum(axis=1, keepdims=True), neighbours.sum(axis=2, keepdims=True)
    rows = by_class.sum(axis=2, keepdims=True)
    expected = by_class * by_value / rows
    chi_square = ((neighbours - expected) ** 2 / np.maximum(expected, 1e-9) * (1 - 1 / rows)).sum()
    freedom = np.count_nonzero(by_class) - len(neighbours)
    return bool(chi_square - freedom > CODE_DEVIATIONS * np.sqrt(2 * freedom))
