"""The SMOTE family: imbalanced-learn's samplers, made safe for categories, tiny classes and large tables."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np
from imblearn.over_sampling import ADASYN, SMOTE, BorderlineSMOTE
from imblearn.under_sampling import EditedNearestNeighbours, TomekLinks
from sklearn.metrics import pairwise_distances_argmin

from evenhand.learning.rows import Rows, Sample, spread_copies, thin

SEARCH_ROWS = 20_000  # neighbour searches are quadratic, so none looks at more rows than this
MOST_SYNTHETIC_VALUES = 50_000_000  # 200 MB a fold


def smote(
    rows: Rows,
    seed: int,
    variant: Literal["plain", "borderline", "adasyn"] = "plain",
    k_neighbors: int = 5,
    distinct_per_row: int | None = None,
    cleaning: Literal["tomek", "enn"] | None = None,
) -> Sample:
    """Grow every class to the size of the largest, then clean if asked.

    With `distinct_per_row`, a class gets a bounded number of different synthetic rows, each used several times:
    thousands of points on the lines between a dozen rows cost time and add nothing.
    """
    random, counts, sample = np.random.default_rng(seed), rows.counts, Sample.of(rows)
    classes = int(np.count_nonzero(counts))
    room = MOST_SYNTHETIC_VALUES // (rows.layout.onehot(rows.matrix[:1]).size * classes)
    parts, notes = [(sample.synthetic, sample.synthetic_labels, sample.copies)], set()
    for label in np.flatnonzero((counts > 0) & (counts < counts.max())).tolist():
        size, needed = int(counts[label]), int(counts.max() - counts[label])
        if size == 1:
            sample.copies[rows.labels == label] += needed
            notes.add("A class with one training row was repeated, as it has no neighbour.")
            continue
        if size <= k_neighbors:
            notes.add(f"Fewer than {k_neighbors} neighbours were used for classes too small to have that many.")
        distinct = needed
        if distinct_per_row:
            distinct = min(needed, distinct_per_row * size, max(len(rows.labels) // (2 * classes), 200))
        if distinct > room:
            notes.add("Synthetic rows were capped to bound memory, and are repeated instead.")
        made = _synthesise(rows, label, min(distinct, room), variant, min(k_neighbors, size - 1), seed, notes)
        if len(made):
            copies = spread_copies(len(made), max(needed, len(made)), random)
            parts.append((made, np.full(len(made), label, dtype=rows.labels.dtype), copies))
    synthetic, labels, copies = (np.concatenate(part) for part in zip(*parts, strict=True))
    sample = replace(sample, synthetic=synthetic, synthetic_labels=labels, copies=copies.astype(np.int32))
    if cleaning and classes > 1:
        sample = _clean(rows, sample, cleaning, random, notes)
    return replace(sample, notes=tuple(sorted(notes)))


def _synthesise(
    rows: Rows, label: int, wanted: int, variant: str, neighbours: int, seed: int, notes: set[str]
) -> np.ndarray:
    # Plain SMOTE looks only inside the class; one outside row satisfies the sampler's demand for two classes.
    searched = rows.labels == label if variant == "plain" else np.ones(len(rows.labels), dtype=bool)
    searched[np.argmax(rows.labels != label)] = True
    pool = np.flatnonzero(searched)
    if len(pool) > SEARCH_ROWS:
        pool = pool[thin(rows.labels[pool], SEARCH_ROWS, seed)[0]]
        notes.add(f"Neighbours were sought among a sample of {SEARCH_ROWS:,} rows.")
    matrix, inside = rows.matrix[pool], (rows.labels[pool] == label).astype(int)
    wide = rows.layout.onehot(matrix)
    common: dict[str, Any] = {"sampling_strategy": {1: int(inside.sum()) + wanted}, "random_state": seed}
    samplers = {
        "plain": lambda: SMOTE(k_neighbors=neighbours, **common),
        "borderline": lambda: BorderlineSMOTE(k_neighbors=neighbours, m_neighbors=min(10, len(pool) - 1), **common),
        "adasyn": lambda: ADASYN(n_neighbors=neighbours, **common),
    }
    try:
        made = samplers[variant]().fit_resample(wide, inside)[0][len(pool) :]
    except (RuntimeError, ValueError) as error:
        # ADASYN's two ways of saying that it found no hard rows to build on.
        if not str(error).startswith(("Not any neig", "No samples will be generated")):
            raise
        made = wide[:0]
    if not len(made):
        notes.add("A class with no rows at a border with another was left unresampled.")
        return matrix[:0]
    measurements = rows.layout.measurements
    if measurements == matrix.shape[1]:
        return made
    # Halfway between two categories is nothing: all but the measurements come from the nearest real row.
    synthetic = matrix[inside == 1][pairwise_distances_argmin(made, wide[inside == 1])]
    synthetic[:, :measurements] = made[:, :measurements]
    return synthetic


def _clean(rows: Rows, sample: Sample, cleaning: str, random: np.random.Generator, notes: set[str]) -> Sample:
    labels = sample.labels(rows)
    cleaner = {"tomek": TomekLinks, "enn": EditedNearestNeighbours}[cleaning](sampling_strategy="all")
    blocks = np.array_split(random.permutation(len(labels)), -(-len(labels) // SEARCH_ROWS))
    if len(blocks) > 1:
        notes.add(f"Rows were cleaned in random blocks of up to {SEARCH_ROWS:,}.")
    kept = np.ones(len(labels), dtype=bool)
    for block in map(np.sort, blocks):
        if len(block) > 4 and np.ptp(labels[block]):
            cleaner.fit_resample(rows.layout.onehot(sample.take(rows, block)), labels[block])
            kept[np.delete(block, cleaner.sample_indices_)] = False
    emptied = ~np.isin(labels, labels[kept])
    if emptied.any():
        notes.add("Cleaning would have removed a whole class, which was kept instead.")
    return replace(sample, copies=sample.copies * (kept | emptied))
