"""A gap between the rows that are learned and the later rows that are scored, where labels run in time."""

import numpy as np
from numpy.fft import irfft, rfft

from evenhand.table.table import Table

ALIKE = 0.1  # the labels' autocorrelation, beyond three standard errors
RECENT_ROWS = 100_000
MOST_CLASSES = 8


def before_a_gap(table: Table, learned: np.ndarray, scored: np.ndarray) -> np.ndarray:
    """`learned` less its latest rows, for as far as labels stay alike. Only its own labels are read.

    A run that crosses the cut would give away the first scored rows. They are a large part of a fold, and next to
    none of a model's working life.
    """
    if table.times is None or len(learned) < 2:
        return learned
    in_order = learned[np.argsort(table.times[learned], kind="stable")]
    gap = _memory(table.labels[in_order[-RECENT_ROWS:]], most=min(len(learned) // 4, len(scored) // 2))
    return np.sort(in_order[: len(in_order) - gap])


def _memory(labels: np.ndarray, most: int) -> int:
    """The longest lag, up to `most` rows, at which labels are still alike."""
    marks = labels == np.argsort(-np.bincount(labels))[:MOST_CLASSES, None]
    spectrum = np.abs(rfft(marks - marks.mean(axis=1, keepdims=True), 2 * len(labels))) ** 2
    covariance = irfft(spectrum.sum(axis=0))[: min(most + 1, len(labels))]
    alike = covariance > (ALIKE + 3 / np.sqrt(len(labels))) * covariance[0]
    return int(np.flatnonzero(alike).max(initial=0))
