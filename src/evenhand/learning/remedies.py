"""Remedies that weigh, repeat or leave out real rows. Each is named by a file in `conf/remedy/`."""

from dataclasses import replace

import numpy as np

from evenhand.learning.importing import resolve
from evenhand.learning.rows import Rows, Sample, first_of_each_class, spread_copies
from evenhand.settings import RemedySpec


def apply_remedy(spec: RemedySpec, rows: Rows, seed: int) -> Sample:
    return resolve(spec.target, spec.parameters)(rows, seed, **spec.parameters)


def unchanged(rows: Rows, seed: int) -> Sample:
    return Sample.of(rows)


def class_weight(rows: Rows, seed: int, power: float = 1.0) -> Sample:
    """Weights inverse to class size, raised to `power`: 1 balances fully, 0.5 goes halfway."""
    return _weighted(rows, np.maximum(rows.counts, 1.0) ** -power)


def cost_weight(rows: Rows, seed: int) -> Sample:
    """Weights in proportion to the mean cost of misjudging a row of each class."""
    cost_of_mistakes = rows.costs.sum(axis=1) - np.diag(rows.costs)
    return _weighted(rows, np.maximum(cost_of_mistakes, 1e-6))


def _weighted(rows: Rows, weights: np.ndarray) -> Sample:
    # A mean weight of one leaves each learner's regularisation as strong as it was.
    return replace(Sample.of(rows), class_weights=weights / weights[rows.labels].mean())


def oversample(rows: Rows, seed: int) -> Sample:
    random, counts, sample = np.random.default_rng(seed), rows.counts, Sample.of(rows)
    for label in np.flatnonzero(counts):
        sample.copies[rows.labels == label] = spread_copies(counts[label], counts.max(), random)
    return sample


def undersample(rows: Rows, seed: int, min_rows: int = 1) -> Sample:
    """Cut each class to the size of the smallest, but not below `min_rows`."""
    smallest = int(rows.counts[rows.counts > 0].min())
    copies = np.zeros(len(rows.labels), dtype=np.int32)
    copies[first_of_each_class(rows.labels, max(smallest, min_rows), seed)] = 1
    notes = (f"Classes were cut to {min_rows} rows, as the smallest has fewer.",) if smallest < min_rows else ()
    return replace(Sample.of(rows), copies=copies, notes=notes)
