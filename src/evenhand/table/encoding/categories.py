"""A category's commonest levels, as codes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

MOST_LEVELS = 48  # a category's commonest levels get a code each; the others share one


@dataclass(frozen=True)
class Codes:
    """A code for each common level, ordered so that levels with like classes are neighbours, as trees need."""

    levels: list[str]
    codes: np.ndarray  # one more than `levels`: the last serves rare and unseen levels

    @classmethod
    def learn(cls, values: pd.Series, labels: np.ndarray) -> "Codes":
        found, names = pd.factorize(as_levels(values), sort=True)
        common = np.argsort(-np.bincount(found), kind="stable")[:MOST_LEVELS]
        slots = np.full(len(names), len(common))
        slots[common] = np.arange(len(common))
        counts = class_counts(slots[found], labels, slots.max() + 1, labels.max() + 1)
        places = profiles(counts, counts.sum(axis=0) / counts.sum()) @ contrasts(counts, 1)
        codes = np.argsort(np.argsort(places[:, 0].round(9), kind="stable"))
        if len(names) <= MOST_LEVELS:
            codes = np.append(codes, codes[0])
        return cls(names[common].tolist(), codes)

    def apply(self, values: pd.Series) -> np.ndarray:
        found, names = pd.factorize(values.array)
        return np.array([self.code(str(name)) for name in (*names.tolist(), "")])[found]

    def code(self, level: str) -> int:
        return self.codes[self._places.get(level, -1)]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {level: at for at, level in enumerate(self.levels)}


def as_levels(values: pd.Series) -> pd.Series:
    return values.astype("str").fillna("")  # a missing category is a level of its own


def class_counts(found: np.ndarray, labels: np.ndarray, levels: int, classes: int) -> np.ndarray:
    return np.bincount(found * classes + labels, minlength=levels * classes).reshape(levels, classes)


def profiles(counts: np.ndarray, shares: np.ndarray, doubt: float = 5) -> np.ndarray:
    """How each level's class shares differ from the table's. It gets `doubt` more rows at the table's shares."""
    sizes = counts.sum(axis=1, keepdims=True)
    return ((counts + doubt * shares) / (sizes + doubt) - shares) / np.sqrt(np.maximum(shares, 1e-9))


def contrasts(counts: np.ndarray, most: int) -> np.ndarray:
    """The axes along which the levels' profiles differ most, a column each."""
    weighted = profiles(counts, counts.sum(axis=0) / counts.sum()) * np.sqrt(counts.sum(axis=1, keepdims=True))
    return principal_axes(weighted, most)


def principal_axes(rows: np.ndarray, most: int) -> np.ndarray:
    """A column each, signed alike on every machine."""
    axes = np.linalg.svd(rows if len(rows) <= rows.shape[1] else rows.T @ rows, full_matrices=False)[2][:most]
    return axes.T * np.sign(axes[np.arange(len(axes)), np.abs(axes).round(9).argmax(axis=1)])
