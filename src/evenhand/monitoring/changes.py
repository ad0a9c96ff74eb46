"""Whether a share of rows has changed by more than luck, and by enough to matter."""

import numpy as np
from scipy.stats import hypergeom

from evenhand.champion.profile import Rates

# What luck may do to unchanged data. Together they stay within 5 alarms in 100.
COLUMNS_LEVEL, CLASSES_LEVEL, METRIC_LEVEL = 0.03, 0.015, 0.005
# A large file makes any change certain. These are the least that count: Cohen's h, and a plain difference of shares.
LEAST_SIZE, LEAST_GAP = 0.1, 0.01


def size_of_change(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Cohen's h, by which a move from 50% to 55% is as large as one from 1% to 2.2%."""
    return 2 * (np.arcsin(np.sqrt(after)) - np.arcsin(np.sqrt(before)))


def changed(before: Rates, after: Rates, level: float) -> np.ndarray:
    """For each share: 1 if it rose, -1 if it fell, else 0. Fisher's exact test, at `level` each way."""
    shares = np.array([before.values, after.values])
    rows = np.round([before.worth, after.worth])
    hits, way = np.round(shares * rows), np.sign(shares[1] - shares[0]).astype(int)
    # One row is set aside. A common value was chosen for being so, and one odd cell is not a change.
    hits[0] -= (way < 0) & (hits[0] > 0)
    large = (np.abs(size_of_change(*shares)) >= LEAST_SIZE) & (np.abs(shares[1] - shares[0]) >= LEAST_GAP)
    tested = large & ((way < 0) | (hits[1] > 1)) & (rows > 0).all(axis=0)
    hits, rows = np.where(way < 0, rows - hits, hits)[:, tested], rows[:, tested]
    luck = np.ones(len(way))
    luck[tested] = hypergeom.sf(hits[1] - 1, rows.sum(axis=0), hits.sum(axis=0), rows[1])
    return way * (luck < level)
