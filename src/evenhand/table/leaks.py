"""Columns that give the label away."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from evenhand.findings import Finding, listed
from evenhand.table.kinds import Column

SAMPLE_ROWS = 6_000
FEWEST_OF_A_CLASS = 6  # a smaller class is too often told apart by chance
FEW_VALUES = 50


class LeakSearch:
    """Each column is first tried on a sample that holds all of the rare classes, so a large table costs no more."""

    def __init__(self, labels: np.ndarray) -> None:
        self.all_labels = labels
        self.counts = np.bincount(labels)
        shuffled = np.random.default_rng(0).permutation(len(labels))
        by_class = shuffled[np.argsort(labels[shuffled], kind="stable")]
        rank = np.arange(len(labels)) - np.repeat(np.cumsum(self.counts) - self.counts, self.counts)
        chosen = rank < max(20, SAMPLE_ROWS // len(self.counts))
        self.sample, self.half = by_class[chosen], rank[chosen] % 2 == 0
        self.labels = labels[self.sample]

    def is_recoding(self, column: Column) -> bool:
        """Whether the column has one value for each class and one class for each value."""
        if len(pd.unique(column.values.take(self.sample[:: max(1, len(self.sample) // 300)]))) > len(self.counts) + 1:
            return False
        codes = pd.factorize(column.values)[0]
        filled = codes >= 0
        # A blank may be one class's value, or a gap in the copy.
        return self._one_to_one(codes, self.all_labels) or (
            bool(filled.mean() >= 0.9) and self._one_to_one(codes[filled], self.all_labels[filled])
        )

    def _one_to_one(self, codes: np.ndarray, labels: np.ndarray) -> bool:
        pairs = pd.unique(codes * len(self.counts) + labels)
        return len(pairs) == len(pd.unique(codes)) == len(pd.unique(labels)) == len(self.counts)

    def telling_accuracy(self, column: Column) -> float | None:
        """The accuracy of the column alone on rows that it was not fitted to, if that is almost perfect."""
        judged = self.counts >= FEWEST_OF_A_CLASS
        if judged.sum() < 2:
            return None
        values, classes = column.values.take(self.sample), len(self.counts)
        sampled = np.bincount(self.labels)
        # One rule aims at accuracy and the other at every class alike: either can expose a leak.
        weights, hits = (self.counts / sampled, judged / sampled), np.zeros((2, classes))
        for fit in (self.half, ~self.half):
            cells = self._cells(values, fit, column.kind)
            seen = np.bincount(cells[fit] * classes + self.labels[fit], minlength=(cells.max() + 1) * classes)
            for rule, weight in enumerate(weights):
                guesses = (seen.reshape(-1, classes) * weight + 1e-12 * self.counts).argmax(axis=1)[cells[~fit]]
                hits[rule] += np.bincount(self.labels[~fit], guesses == self.labels[~fit], classes)
        recalls, shares = hits / sampled, self.counts / self.counts.sum()
        accuracy, even_accuracy = recalls @ shares
        if 1 - accuracy <= 0.1 * (1 - shares.max()) or min(even_accuracy, recalls[1, judged].mean()) >= 0.96:
            return float(max(accuracy, even_accuracy))
        return None

    def _cells(self, values: np.ndarray | pd.Series, fit: np.ndarray, kind: str) -> np.ndarray:
        """Rows in one cell get one guess. Numbers go to the nearest of a few landmarks from each class."""
        codes, distinct = pd.factorize(values)
        if kind in ("category", "text"):
            return codes + 1
        missing = codes < 0
        numbers = np.asarray(values).astype(float)
        usable = fit & ~missing
        ordered = numbers[usable][np.lexsort((numbers[usable], self.labels[usable]))]
        sizes = np.bincount(self.labels[usable])
        sizes = sizes[sizes > 0, None]
        places = np.cumsum(sizes)[:, None] - sizes + (sizes - 1) * np.array([0, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98, 1])
        landmarks = np.unique(ordered if len(distinct) <= FEW_VALUES else ordered[places.round().astype(int)])
        return np.where(missing, 0, 1 + np.searchsorted(landmarks[:-1] / 2 + landmarks[1:] / 2, numbers))


def near_leaks(columns: Mapping[str, Column], search: LeakSearch, vouched: Collection[str]) -> list[Finding]:
    """Columns that predict the label almost perfectly. They may be real, so they stay."""
    findings, sources = [], {"the label": search.all_labels}
    for name, column in columns.items():
        if (accuracy := search.telling_accuracy(column)) is not None:
            message = (
                f"{name!r} alone predicts the label in {np.floor(1000 * accuracy) / 10:g}% of rows. "
                "If it is not known at the time of prediction, add it to data.drop."
            )
            findings.append(Finding("leak", name, message, doubt=name not in vouched))
            sources[repr(name)] = pd.factorize(column.values, use_na_sentinel=False)[0]
    flags = _two_valued(columns)
    for source, codes in sources.items():
        if names := _indicators(flags, codes):
            message = (
                f"{listed([repr(name) for name in names], 12)} together spell out {source}, a column for each value. "
                "If they are not known at the time of prediction, add them to data.drop."
            )
            findings.append(Finding("leak", names[0], message, doubt=not set(names) <= set(vouched)))
    return findings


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
