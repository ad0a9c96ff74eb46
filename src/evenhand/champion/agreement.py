"""Whether a refit's probabilities are those that its calibration was made for."""

import numpy as np

from evenhand.comparing.heldout import Basis

ERRORS = 3  # standard errors, beyond which a gap is not the luck of the rows
LEVEL_LEEWAY = 0.1  # of a class's mean probability
LOSS_LEEWAY = 0.05  # of the Brier score of knowing only the class shares


def departures(new: np.ndarray, old: np.ndarray, rows: Basis, learned: np.ndarray) -> np.ndarray:
    """For each class, whether its mean probability has clearly moved; then, whether the Brier score is clearly worse.

    Both sets of probabilities are for `rows`. `learned` counts each class's training rows: fits on few differ by luck.
    """
    shares, truth = rows.weights / rows.weights.sum(), np.arange(len(new))[:, None] == rows.truth
    gaps = np.vstack([new - old, ((new - truth) ** 2 - (old - truth) ** 2).sum(axis=0)])
    means = gaps @ shares
    errors = np.sqrt((gaps - means[:, None]) ** 2 @ shares**2)
    luck = 1 / np.sqrt(np.maximum(learned, 1))
    blind_loss = 1 - np.sum((truth @ shares) ** 2)
    leeway = np.append((LEVEL_LEEWAY + luck) * (old @ shares), (LOSS_LEEWAY + luck.mean()) * blind_loss)
    return np.append(np.abs(means[:-1]), means[-1]) > np.maximum(leeway, ERRORS * errors)
