"""A fold's encoded training rows, and the sample of them that a remedy hands to learners."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix

from evenhand.table.encoding import Encoded, Layout


@dataclass(frozen=True)
class Rows:
    matrix: np.ndarray
    labels: np.ndarray
    layout: Layout
    costs: np.ndarray  # truth by predicted; its size is the number of classes
    classes: tuple[str, ...] = ()  # as the user writes them
    sparse: csr_matrix | None = None
    features: pd.DataFrame | None = None
    spare: np.ndarray | None = None  # true for the rows that a learner may hold back, to see when to stop

    @property
    def encoded(self) -> Encoded:
        return Encoded(self.matrix, self.sparse, self.features)

    def take(self, kept: np.ndarray) -> "Rows":
        spare = None if self.spare is None else self.spare[kept]
        return replace(self, **vars(self.encoded[kept]), labels=self.labels[kept], spare=spare)

    def probe(self, most: int) -> Encoded:
        """Made-up rows, as a tree grown in full gives its own rows the same answer under any seed."""
        some, random = self.encoded[:: 1 + len(self.labels) // most], np.random.default_rng(0)
        features = (
            None if some.features is None else some.features.apply(lambda own: own.array[random.permutation(len(own))])
        )
        return Encoded(random.permuted(some.matrix, axis=0), some.sparse, features)

    @property
    def counts(self) -> np.ndarray:
        return np.bincount(self.labels, minlength=len(self.costs))


@dataclass(frozen=True)
class Sample:
    """Describes the resampled rows without copying the real ones."""

    copies: np.ndarray  # how often each real row, then each synthetic row, is used
    class_weights: np.ndarray
    synthetic: np.ndarray
    synthetic_labels: np.ndarray
    notes: tuple[str, ...] = ()
    # For each choice of its rows, the nearest real ones. The search costs more than a linear fit, so fits share it.
    nearest: dict[bytes, np.ndarray] = field(default_factory=dict, init=False, repr=False, compare=False)

    @classmethod
    def of(cls, rows: Rows) -> "Sample":
        """The rows as they are."""
        copies = np.ones(len(rows.labels), dtype=np.int32)
        return cls(copies, np.ones(len(rows.costs)), np.array(rows.matrix[:0]), np.array(rows.labels[:0]))

    @property
    def is_plain(self) -> bool:
        return bool((self.copies == 1).all() and not np.ptp(self.class_weights) and not len(self.synthetic))

    def labels(self, rows: Rows) -> np.ndarray:
        return np.concatenate([rows.labels, self.synthetic_labels])

    def counts(self, rows: Rows) -> np.ndarray:
        return np.bincount(self.labels(rows), self.copies, minlength=len(rows.costs)).astype(int)

    def take(self, rows: Rows, chosen: np.ndarray) -> np.ndarray:
        """The features of the chosen rows, whose numbers must ascend."""
        real = np.searchsorted(chosen, len(rows.labels))
        return np.concatenate([rows.matrix[chosen[:real]], self.synthetic[chosen[real:] - len(rows.labels)]])


def thin(labels: np.ndarray, most: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """At most `most` row numbers, ascending, and how many rows each stands for.

    Only the largest classes lose rows, so every rare row is kept.
    """
    if len(labels) <= most:
        return np.arange(len(labels)), np.ones(len(labels))
    counts = np.bincount(labels)
    ascending = np.sort(counts)
    room = (most - np.cumsum(ascending) + ascending) // np.arange(len(counts), 0, -1)
    quota = max(room[np.argmax(ascending > room)], 1)
    kept = first_of_each_class(labels, quota, seed)
    return kept, np.maximum(counts / quota, 1)[labels[kept]]


def first_of_each_class(labels: np.ndarray, quota: int, seed: int) -> np.ndarray:
    """Ascending row numbers: `quota` rows of each class at random, or all that it has."""
    random = np.random.default_rng(seed)
    members = [np.flatnonzero(labels == label) for label in np.flatnonzero(np.bincount(labels))]
    return np.sort(np.concatenate([random.permutation(rows)[:quota] for rows in members]))


def spread_copies(rows: int, total: int, random: np.random.Generator) -> np.ndarray:
    """Copies of each of `rows` rows that sum to `total`: one each, and the rest drawn with replacement."""
    return 1 + random.multinomial(total - rows, np.full(rows, 1 / rows))
