"""A yardstick for races and tuning that does not depend on `metric`, so that changing that costs no fit."""

import numpy as np

from evenhand.deciding.calibration import ScoreKind, calibrate, evidence
from evenhand.learning.rows import thin

JUDGED_ROWS = 20_000


def row_losses(scores: np.ndarray, kind: ScoreKind, truth: np.ndarray) -> np.ndarray:
    """Log loss after calibration, with rare classes weighed up. The mean is the yardstick; lower is better."""
    kept, stands_for = thin(truth, JUDGED_ROWS, seed=0)
    logits, labels = evidence(scores[kept], kind), truth[kept]
    shares = calibrate(logits, labels, stands_for).apply(logits)
    weights = stands_for / np.sqrt(np.bincount(truth)[labels])
    return -np.log(shares[labels, np.arange(len(labels))] + 1e-6) * weights / weights.mean()
