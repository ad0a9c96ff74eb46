"""Turn any learner's scores into probabilities that match the real class shares."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

ScoreKind = Literal["probability", "margin", "vote"]

FLOOR = 1e-3  # a forest's zero means "rare", not "impossible"
OFFSET_PENALTY = 0.25
SLOPE_PENALTY = 0.5


def evidence(scores: np.ndarray, kind: ScoreKind) -> np.ndarray:
    """Scores on a scale where a softmax makes sense, a row a class: NumPy is far quicker along long rows."""
    by_class = np.array(scores.T, dtype=float, order="C")
    return np.log(by_class + FLOOR) if kind == "probability" else by_class


def softmax(logits: np.ndarray) -> np.ndarray:
    shares = np.exp(logits - logits.max(axis=0))
    return shares / shares.sum(axis=0)


@dataclass(frozen=True)
class Calibration:
    """A temperature, and an offset for each class that undoes what resampling or weights did to its share."""

    slope: float
    offsets: np.ndarray

    def apply(self, evidence: np.ndarray) -> np.ndarray:
        return softmax(self.slope * evidence + self.offsets[:, None])

    def carried_over(self, old: np.ndarray, new: np.ndarray) -> "Calibration":
        """Offsets under which a refit's evidence gives the same mean probabilities as the old did, on the same rows."""
        wanted, carried = self.apply(old).mean(axis=1), self
        for _ in range(20):
            shortfall = np.log((wanted + 1e-9) / (carried.apply(new).mean(axis=1) + 1e-9))
            carried = Calibration(self.slope, carried.offsets + shortfall)
        return carried


def calibrate(evidence: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> Calibration:
    """Least log loss, by Newton's method. A class with no row here keeps an offset of zero."""
    offsets = np.zeros(len(evidence))
    present = np.flatnonzero(np.bincount(truth))
    if len(present) < 2:
        return Calibration(1.0, offsets)
    evidence, truth = evidence[present], np.searchsorted(present, truth)
    evidence = evidence - evidence.mean(axis=0)
    scale = float(evidence.std()) or 1.0
    evidence /= scale
    counts = np.bincount(truth, weights)
    observed = np.append(counts, weights @ evidence[truth, np.arange(len(truth))])
    penalty = np.append(np.full(len(present), OFFSET_PENALTY), SLOPE_PENALTY / 25)

    def loss_at(point: np.ndarray) -> tuple[float, np.ndarray]:
        logits = point[-1] * evidence + point[:-1, None]
        top = logits.max(axis=0)
        shares = np.exp(logits - top)
        total = shares.sum(axis=0)
        return weights @ (np.log(total) + top) - observed @ point + penalty @ point**2 / 2, shares / total

    point = np.append(np.zeros(len(present)), 1.0)
    loss, shares = loss_at(point)
    for _ in range(30):
        gradient, hessian = _derivatives(evidence, shares, weights)
        gradient += penalty * point - observed
        step = np.linalg.solve(hessian + np.diag(penalty), gradient)
        if step @ gradient < 1e-2:
            break
        for length in 0.5 ** np.arange(20):
            tried = point - length * step
            tried[-1] = max(tried[-1], 0)  # a learner is never believed backwards
            tried_loss, tried_shares = loss_at(tried)
            if tried_loss <= loss:
                break
        point, loss, shares = tried, tried_loss, tried_shares
    offsets[present] = point[:-1]
    return Calibration(float(point[-1]) / scale, offsets)


def _derivatives(evidence: np.ndarray, shares: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of the summed log partition function, with respect to the offsets and then the slope."""
    weighted = shares * weights
    expected = (shares * evidence).sum(axis=0)
    centred = evidence - expected
    mass, cross = weighted.sum(axis=1), weighted * centred
    hessian = np.empty((len(mass) + 1, len(mass) + 1))
    hessian[:-1, :-1] = np.diag(mass) - weighted @ shares.T
    hessian[-1, :-1] = hessian[:-1, -1] = cross.sum(axis=1)
    hessian[-1, -1] = np.vdot(cross, centred)
    return np.append(mass, weights @ expected), hessian
