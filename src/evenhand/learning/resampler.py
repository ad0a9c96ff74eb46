"""One call of a sampler's `fit_resample`: how it sees categories and classes, and where its rows came from."""

import warnings
from collections import defaultdict
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from imblearn.over_sampling import SMOTEN, SMOTENC
from scipy import sparse
from sklearn.metrics import pairwise_distances_argmin

from evenhand.learning.importing import class_named
from evenhand.learning.rows import Rows
from evenhand.learning.smote_forms import quickened
from evenhand.table.encoding import Layout

SYNTHETIC = -1
NAMING_CLASSES = ("sampling_strategy", "shrinkage")  # imbalanced-learn's parameters that may hold labels


@dataclass(frozen=True)
class Pool:
    """Rows on their way through samplers, in the order in which the last one left them."""

    matrix: np.ndarray
    labels: np.ndarray
    origin: np.ndarray  # the number of the real row that each is, or SYNTHETIC
    copies: np.ndarray  # above one only where a bound has put repeats in the place of new rows

    @classmethod
    def of(cls, matrix: np.ndarray, labels: np.ndarray) -> "Pool":
        return cls(matrix, labels, np.arange(len(labels)), np.ones(len(labels), dtype=np.int64))

    @classmethod
    def joined(cls, pools: list["Pool"]) -> "Pool":
        return cls(*(np.concatenate([getattr(pool, field.name) for pool in pools]) for field in fields(cls)))

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def synthetic(self) -> np.ndarray:
        return self.origin == SYNTHETIC

    def take(self, chosen: np.ndarray) -> "Pool":
        return Pool(self.matrix[chosen], self.labels[chosen], self.origin[chosen], self.copies[chosen])


def changed(sampler: Any, **parameters: Any) -> Any:
    copy = deepcopy(sampler)
    for name, value in parameters.items():
        setattr(copy, name, value)
    return copy


def reads_codes(sampler: Any) -> bool:
    """To any other sampler a code would be a quantity, so it gets a column for each level."""
    return isinstance(sampler, SMOTEN | SMOTENC)


def numbered(sampler: Any, labels: np.ndarray, classes: tuple[str, ...]) -> tuple[Any, np.ndarray, np.ndarray]:
    """The sampler and the labels with the classes that are present numbered 0, 1, 2, ..., and those classes."""
    present, compact = np.unique(labels, return_inverse=True)
    number_of, parameters = {classes[label]: number for number, label in enumerate(present)}, dict[str, Any]()
    for name in NAMING_CLASSES:
        value = getattr(sampler, name, None)
        value = value(_as_written(classes)[labels]) if callable(value) else value
        if isinstance(value, Mapping | list | tuple):
            found = {key: number_of[label] for key in value if (label := class_named(key, classes, name)) in number_of}
            numbers = list(found.values())
            parameters[name] = {found[key]: value[key] for key in found} if isinstance(value, Mapping) else numbers
    return changed(sampler, **parameters), compact, present


def _as_written(classes: tuple[str, ...]) -> np.ndarray:
    whole = all(label.removeprefix("-").isdecimal() and str(int(label)) == label for label in classes)
    return np.array([int(label) for label in classes] if whole else classes)


def resample_once(sampler: Any, pool: Pool, rows: Rows) -> Pool:
    sampler, labels, present = numbered(sampler, pool.labels, rows.classes)
    shown = pool.matrix if reads_codes(sampler) else rows.layout.onehot(pool.matrix)
    with warnings.catch_warnings(action="ignore"):
        given = quickened(sampler).fit_resample(shown.copy(), labels.copy())
    matrix, new_labels = _checked(given, shown.shape[1], len(present))
    source = _sources(sampler, (shown, labels), (matrix, new_labels))
    out, made = pool.take(source), source == SYNTHETIC
    out.labels[:], out.origin[made], out.copies[made] = present[new_labels], SYNTHETIC, 1
    out.matrix[made] = matrix[made] if reads_codes(sampler) else _with_codes(matrix[made], rows.layout)
    _make_discrete(out, made, pool, rows.layout)
    return out


def _checked(given: Any, width: int, classes: int) -> tuple[np.ndarray, np.ndarray]:
    if not isinstance(given, tuple | list) or len(given) < 2:
        raise TypeError("fit_resample must return the rows and their labels")
    matrix = np.asarray(given[0].toarray() if sparse.issparse(given[0]) else given[0], dtype=np.float32)
    labels = np.ravel(given[1])
    if matrix.shape != (len(labels), width):
        raise TypeError(f"fit_resample got {width} columns, and returned {len(labels)} labels for {matrix.shape}")
    if not np.isfinite(matrix).all() or not np.isin(labels, np.arange(classes)).all():
        raise TypeError("fit_resample returned values that are not finite, or labels that it was not given")
    return matrix, labels.astype(np.intp)


def _sources(sampler: Any, before: tuple[np.ndarray, ...], after: tuple[np.ndarray, ...]) -> np.ndarray:
    """For each row that came out, the row that went in, or SYNTHETIC."""
    source = np.full(len(after[1]), SYNTHETIC)
    # Most samplers say which rows they kept, or put their new rows after the old ones.
    for guess in (getattr(sampler, "sample_indices_", None), np.arange(len(before[1]))):
        if guess is not None and all(
            np.array_equal(old[guess], new[: len(guess)]) for old, new in zip(before, after, strict=True)
        ):
            source[: len(guess)] = guess
            return source
    unclaimed = defaultdict(list)
    for at in reversed(range(len(before[1]))):
        unclaimed[before[0][at].tobytes(), before[1][at]].append(at)
    for at, (row, label) in enumerate(zip(*after, strict=True)):
        if alike := unclaimed.get((row.tobytes(), label)):
            source[at] = alike.pop() if len(alike) > 1 else alike[0]
    return source


def _with_codes(wide: np.ndarray, layout: Layout) -> np.ndarray:
    """Halfway between two categories is nothing, so each row takes the level that it is nearest to."""
    numbers, *categories = np.split(wide, wide.shape[1] - np.cumsum(layout.levels[::-1], dtype=int)[::-1], axis=1)
    return np.column_stack([numbers, *(category.argmax(axis=1) for category in categories)])


def _make_discrete(out: Pool, made: np.ndarray, pool: Pool, layout: Layout) -> None:
    """Numbers that stand for discrete things, such as "is missing", take the nearest values that their class has."""
    discrete = slice(layout.measurements, pool.matrix.shape[1] - len(layout.levels))
    for label in np.unique(out.labels[made]) if discrete.start < discrete.stop else ():
        real, own = np.unique(pool.matrix[pool.labels == label, discrete], axis=0), made & (out.labels == label)
        out.matrix[own, discrete] = real[pairwise_distances_argmin(out.matrix[own, discrete], real)]
