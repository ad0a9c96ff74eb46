"""Columns that give the label away."""

from collections.abc import Collection, Mapping
from itertools import combinations

import numpy as np
import pandas as pd

from evenhand.findings import Finding, listed
from evenhand.table.grouping import equal_pairs, in_blocks
from evenhand.table.kinds import Column

SAMPLE_ROWS = 6_000
FEWEST_OF_A_CLASS = 6  # a smaller class is too often told apart by chance
FEW_VALUES = 50
LANDMARKS = np.array([0, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98, 1])  # quantiles of each class
COMBINED = {2: 40, 3: 16}  # pairs and triples are drawn from so many of the most telling columns


class LeakSearch:
    """Each column is first tried on a sample that holds all of the rare classes, so a large table costs no more."""

    def __init__(self, labels: np.ndarray, rows: np.ndarray) -> None:
        """Only the labels at the positions `rows` are read."""
        self.rows, self.all_labels = rows, np.unique(labels[rows], return_inverse=True)[1]
        self.counts = np.bincount(self.all_labels)
        self.judged = self.counts >= FEWEST_OF_A_CLASS
        shuffled = np.random.default_rng(0).permutation(len(rows))
        by_class = shuffled[np.argsort(self.all_labels[shuffled], kind="stable")]
        rank = np.arange(len(rows)) - np.repeat(np.cumsum(self.counts) - self.counts, self.counts)
        chosen = rank < max(20, SAMPLE_ROWS // max(len(self.counts), 1))
        self.sample, self.half = rows[by_class[chosen]], rank[chosen] % 2 == 0
        self.labels = self.all_labels[by_class[chosen]]  # the sample is in order of class
        self.glimpse = self.sample[:: max(1, len(self.sample) // (10 * len(self.counts) + 1))]

    def recodings(self, columns: Mapping[str, Column]) -> tuple[list[str], list[str]]:
        """Of the columns with one value for each class: those that tell all classes apart alone, and together."""
        if not 2 <= len(self.counts) <= len(self.rows) / 2:  # a row or so of each class shows nothing
            return [], []
        by_class = {name: own for name, column in columns.items() if (own := self._value_by_class(column)) is not None}
        copies = [name for name, own in by_class.items() if len(set(own)) == len(self.counts)]
        parts = [name for name, own in by_class.items() if 1 < len(set(own)) < len(self.counts)]
        spelled = len(set(zip(*(by_class[name] for name in parts), strict=True))) == len(self.counts)
        return copies, parts if spelled and self.judged.sum() >= 3 else []

    def _value_by_class(self, column: Column) -> list[int] | None:
        classes = len(self.counts)
        if len(pd.unique(column.values.take(self.glimpse))) > classes + 1:
            return None
        codes = pd.factorize(column.values.take(self.rows))[0]
        # A blank may be one class's value, or a gap in the copy.
        for known in (slice(None), *([codes >= 0] if np.mean(codes >= 0) >= 0.9 else [])):
            value, label = np.divmod(pd.unique(codes[known] * classes + self.all_labels[known]), classes)
            if len(label) == len(set(label)) == classes:
                return value[np.argsort(label)].tolist()
        return None

    def telling_together(self, columns: Mapping[str, Column]) -> tuple[tuple[str, ...], float] | None:
        """Two or three columns of few values that between them predict the label almost perfectly, and how well."""
        sampled = {name: column.values.take(self.sample) for name, column in columns.items()}
        codes = {name: pd.factorize(values, use_na_sentinel=False)[0] for name, values in sampled.items()}
        few = np.arange(0, len(self.sample), 1 + len(self.sample) // 500)

        def cells(names: tuple[str, ...], rows: np.ndarray | slice) -> np.ndarray:
            return np.ravel_multi_index([codes[name][rows] for name in names], (FEW_VALUES,) * len(names))

        def purity(names: tuple[str, ...]) -> float:
            own = cells(names, few)
            return equal_pairs(own * len(self.counts) + self.labels[few]) / (equal_pairs(own) + 1)

        usable = sorted((name for name in codes if codes[name].max() < FEW_VALUES), key=lambda name: -purity((name,)))
        for size, most in COMBINED.items():
            names = max(combinations(usable[:most], size), key=purity, default=())
            if names and (accuracy := self._accuracies([cells(names, slice(None))[None]] * 2)[0]):
                return tuple(name for name in columns if name in names), accuracy
        return None

    def telling_alone(self, columns: Mapping[str, Column]) -> dict[str, float]:
        """The columns that predict the label almost perfectly, and how well."""
        accuracies: dict[str, float] = {}
        for names in in_blocks(columns, len(self.sample) * len(self.counts)):
            numbers = np.array([_as_numbers(columns[name].values.take(self.sample)) for name in names])
            are_codes = np.array([[columns[name].kind in ("category", "text")] for name in names])
            nearest = (_nearest_landmarks(numbers, fit, self.labels) for fit in (self.half, ~self.half))
            cells = [np.where(np.isnan(numbers), 0, 1 + np.where(are_codes, numbers, own)) for own in nearest]
            accuracies.update(zip(names, self._accuracies([own.astype(int) for own in cells]), strict=True))
        return {name: accuracy for name, accuracy in accuracies.items() if accuracy}

    def _accuracies(self, cells: list[np.ndarray]) -> list[float]:
        """Each column's accuracy on rows that it was not fitted to, or 0 unless that is almost perfect.

        Rows in one cell get one guess. `cells` has an array of columns by rows for each half that is fitted.
        """
        judged, sampled = self.judged, np.bincount(self.labels)
        # One rule aims at accuracy and the other at every class alike: either can expose a leak.
        weights = np.array([self.counts / sampled, judged / sampled])
        recalls = (self._hits(cells[0], self.half, weights) + self._hits(cells[1], ~self.half, weights)) / sampled
        shares = self.counts / self.counts.sum()
        accuracy, even_accuracy = recalls @ shares
        removes_errors = 1 - accuracy <= 0.1 * (1 - shares.max())
        finds_all = np.minimum(even_accuracy, recalls[1][:, judged].mean(axis=1)) >= 0.96
        return np.where(removes_errors | finds_all, np.maximum(accuracy, even_accuracy), 0).tolist()

    def _hits(self, cells: np.ndarray, fit: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Right guesses among the other rows, by rule, column and class."""
        classes, truth = len(self.counts), self.labels[~fit]
        cells = cells + np.arange(len(cells))[:, None] * (cells.max() + 1)  # no two columns share a cell
        seen = np.bincount((cells * classes + self.labels)[:, fit].ravel(), minlength=(cells.max() + 1) * classes)
        guesses = (seen.reshape(-1, classes) * weights[:, None] + 1e-12 * self.counts).argmax(axis=2)
        right = guesses[:, cells[:, ~fit]] == truth
        hits = np.zeros((*right.shape[:2], classes))
        present, starts = np.unique(truth, return_index=True)
        hits[..., present] = np.add.reduceat(right, starts, axis=2)
        return hits


def _as_numbers(values: np.ndarray | pd.Series) -> np.ndarray:
    """Categories are numbered from 0. A blank is NaN."""
    if values.dtype == float:
        return values
    numbers = pd.factorize(values)[0] if isinstance(values, pd.Series) else values.astype(float)
    return np.where(pd.isna(values), np.nan, numbers)


def _nearest_landmarks(numbers: np.ndarray, fit: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Of columns by rows. The landmarks are a few fitted values from each class, or all if there are few values."""
    are_few = (np.diff(np.sort(numbers)) > 0).sum(axis=1, keepdims=True) < FEW_VALUES
    by_class = []
    for own in np.split(numbers[:, fit], np.flatnonzero(np.diff(labels[fit])) + 1, axis=1):
        last = np.maximum((~np.isnan(own)).sum(axis=1, keepdims=True) - 1, 0)
        chosen = np.repeat(are_few, own.shape[1], axis=1)
        np.put_along_axis(chosen, (last * LANDMARKS).round().astype(int), True, axis=1)
        by_class.append(np.where(chosen, np.sort(own), np.nan))
    landmarks = np.sort(np.hstack(by_class))
    low, high = landmarks[:, :-1], landmarks[:, 1:]
    borders = np.sort(np.where(low < high, low / 2 + high / 2, np.nan))
    return np.array(list(map(np.searchsorted, borders, numbers)))


def near_leaks(columns: Mapping[str, Column], search: LeakSearch, vouched: Collection[str]) -> list[Finding]:
    """Columns that predict the label almost perfectly. They may be real, so they stay."""
    if search.judged.sum() < 2:
        return []
    findings, sources = [], {}
    for name, accuracy in search.telling_alone(columns).items():
        message = (
            f"{name!r} alone predicts the label in {_percent(accuracy)} of rows. "
            "If it is not known at the time of prediction, add it to data.drop."
        )
        findings.append(Finding("leak", name, message, doubt=name not in vouched))
        sources[repr(name)] = pd.factorize(columns[name].values, use_na_sentinel=False)[0]
    if not findings and (together := search.telling_together(columns)):
        message = (
            f"{listed([repr(name) for name in together[0]])} together predict the label in "
            f"{_percent(together[1])} of rows. If they are not known at the time of prediction, add them to data.drop."
        )
        findings.append(Finding("leak", together[0][0], message, doubt=not set(together[0]) <= set(vouched)))
    flags = _two_valued(columns) if sources else {}
    for source, codes in sources.items():
        if names := _indicators(flags, codes):
            message = (
                f"{listed([repr(name) for name in names], 12)} together spell out {source}, a column for each value. "
                "If they are not known at the time of prediction, add them to data.drop."
            )
            findings.append(Finding("leak", names[0], message, doubt=not set(names) <= set(vouched)))
    return findings


def _percent(accuracy: float) -> str:
    return f"{np.floor(1000 * accuracy) / 10:g}%"


def _two_valued(columns: Mapping[str, Column]) -> dict[str, np.ndarray]:
    few = {name: column.values for name, column in columns.items() if len(pd.unique(column.values[:200])) <= 2}
    codes = ((name, pd.factorize(values, use_na_sentinel=False)[0]) for name, values in few.items())
    return {name: code == 1 for name, code in codes if code.max() == 1}


def _indicators(flags: Mapping[str, np.ndarray], codes: np.ndarray) -> list[str]:
    """The columns of a one-hot encoding of `codes`, if the table holds one. None of them tells much alone."""
    sizes = np.bincount(codes)
    if not 3 <= len(sizes) <= len(flags) + 1:
        return []
    marked = {}
    for name, flag in flags.items():
        inside = np.bincount(codes[flag], minlength=len(sizes))
        for side in (inside, sizes - inside):
            if np.count_nonzero(side) == 1 and side.max() == sizes[side.argmax()]:
                marked[name] = side.argmax()
    return list(marked) if len(set(marked.values())) >= len(sizes) - 1 else []
