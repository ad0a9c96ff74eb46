"""Turn any learner's scores into probabilities that match the real class shares."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.sparse import csr_array

ScoreKind = Literal["probability", "margin", "vote"]

FLOOR = 1e-3  # a forest's zero means "rare", not "impossible"
OFFSET_PENALTY, SLOPE_PENALTY = 0.25, 0.02
AMPLE_CLASSES = 50
MANY_CLASSES = 100
SLIGHT = 0.01  # among many classes, a smaller probability hardly ties its class to the others


def evidence(scores: np.ndarray, kind: ScoreKind) -> np.ndarray:
    """Scores on a scale where a softmax makes sense, a row a class.

    NumPy is far quicker along long rows, so few classes are laid out that way. Many are long already, and large.
    """
    by_class = scores.T.astype(np.float32) if scores.shape[1] > MANY_CLASSES else scores.T.astype(float, order="C")
    return np.log(by_class + FLOOR) if kind == "probability" else by_class


def softmax(logits: np.ndarray) -> np.ndarray:
    shares = logits - logits.max(axis=0)
    shares /= np.exp(shares, out=shares).sum(axis=0)
    return shares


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
    if len(present) < len(evidence):
        evidence, truth = evidence[present], np.searchsorted(present, truth)
    evidence = evidence - evidence.mean(axis=0)
    scale = float(evidence.std()) or 1.0
    evidence /= scale
    counts = np.bincount(truth, weights)
    observed = np.append(counts, weights @ evidence[truth, np.arange(len(truth))])
    penalty = _penalty(counts)

    def loss_at(point: np.ndarray) -> tuple[float, np.ndarray]:
        log_totals, shares = _partition(evidence, point.astype(evidence.dtype))
        return weights @ log_totals - observed @ point + point @ penalty @ point / 2, shares

    point = np.append(np.zeros(len(present)), 1.0)
    loss, shares = loss_at(point)
    for _ in range(30):
        gradient, hessian = _derivatives(evidence, shares, weights)
        gradient += penalty @ point - observed
        step = np.linalg.solve(hessian + penalty, gradient)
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


def _penalty(counts: np.ndarray) -> np.ndarray:
    """On the offsets, then the slope.

    Remedies shift a class by its size, so offsets that follow the logarithms of the sizes are always cheap. Leaving
    that trend costs more among many classes, where each would otherwise add the luck of its few rows.
    """
    trend = np.log(counts) - np.log(counts).mean()
    along = np.outer(trend, trend) / max(trend @ trend, 1e-9)
    penalty = np.zeros((len(counts) + 1,) * 2)
    crowding = max(len(counts) / AMPLE_CLASSES, 1)
    penalty[:-1, :-1] = OFFSET_PENALTY * (along + crowding * (np.eye(len(counts)) - along))
    penalty[-1, -1] = SLOPE_PENALTY
    return penalty


def _partition(evidence: np.ndarray, point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's log partition function, and its softmax. In place, as this is most of the cost."""
    shares = point[-1] * evidence
    shares += point[:-1, None]
    top = shares.max(axis=0)
    shares -= top
    total = np.exp(shares, out=shares).sum(axis=0)
    shares /= total
    return np.log(total) + top, shares


def _derivatives(evidence: np.ndarray, shares: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of the summed log partition function, with respect to the offsets and then the slope."""
    own, pulled = weights.astype(shares.dtype), shares * evidence
    expected, mass = pulled.sum(axis=0), shares @ own
    hessian = np.empty((len(mass) + 1, len(mass) + 1))
    hessian[:-1, :-1] = np.diag(mass) - _overlap(shares, own)
    hessian[-1, :-1] = hessian[:-1, -1] = pulled @ own - shares @ (own * expected)
    hessian[-1, -1] = weights @ np.maximum(np.einsum("ij,ij->j", pulled, evidence) - expected**2, 0)
    return np.append(mass, weights @ expected), hessian


def _overlap(shares: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """How much each pair of classes claims the same rows. An approximation changes the path, not where it ends."""
    if len(shares) <= MANY_CLASSES:
        return (shares * weights) @ shares.T
    rows, labels = np.nonzero(shares.T > SLIGHT)
    large = csr_array((shares[labels, rows] * np.sqrt(weights[rows]), (labels, rows)), shares.shape)
    overlap = (large @ large.T).toarray()
    rest = np.maximum(shares @ weights - overlap.sum(axis=1), 1e-12)  # is taken to be spread evenly
    return overlap + np.outer(rest, rest / rest.sum())
