"""Scores of scores: how well a learner orders rows, and how well its probabilities or margins fit."""

import numpy as np

from evenhand.scoring.metrics import ratio

CALIBRATION_BINS = 10


def score_quality(scores: np.ndarray, kind: str, truth: np.ndarray) -> dict[str, float]:
    """ROC-AUC and average precision, each class against the rest; then the losses that this kind of score has."""
    support = np.bincount(truth)
    classes = np.flatnonzero((support > 0) & (support < len(truth)))
    quality = {}
    if len(classes):
        areas = np.array([_areas(scores[:, label], truth == label) for label in classes])
        for name, values in zip(("roc_auc", "average_precision"), areas.T, strict=True):
            quality[f"{name}_macro"] = float(values.mean())
            quality[f"{name}_weighted"] = float(np.average(values, weights=support[classes]))
    if kind == "probability":
        quality |= _probability_losses(scores, truth)
    elif kind == "margin":
        quality["hinge_loss"] = float(np.maximum(0, 1 - margins(scores, truth)).mean())
    return quality


def _areas(scores: np.ndarray, positive: np.ndarray) -> tuple[float, float]:
    positives, negatives = np.sort(scores[positive]), np.sort(scores[~positive])
    below, up_to = np.searchsorted(negatives, positives, "left"), np.searchsorted(negatives, positives, "right")
    found = len(positives) - np.searchsorted(positives, positives, "left")
    precision = found / (found + len(negatives) - below)
    return float((below + up_to).mean() / (2 * len(negatives))), float(precision.mean())


def margins(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """How far each row is on the right side. Two classes share one margin, stored as (-m, m)."""
    rows = np.arange(len(truth))
    own = scores[rows, truth].astype(float)
    if scores.shape[1] == 2:
        return own
    others = np.array(scores.T)
    others[truth, rows] = -np.inf
    return own - others.max(axis=0)


def _probability_losses(probabilities: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    own = probabilities[np.arange(len(truth)), truth].astype(float)
    squares = np.einsum("ij,ij->", probabilities, probabilities, dtype=float) / len(truth)
    # scikit-learn's convention: for two classes, the error of one probability only.
    brier = (squares - 2 * own.mean() + 1) / (2 if probabilities.shape[1] == 2 else 1)
    return {"cross_entropy": float(-np.log(np.maximum(own, np.finfo(np.float32).eps)).mean()), "brier": float(brier)}


def reliability(probability: np.ndarray, happened: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each tenth of the probability scale: the mean probability, the share that happened, and the rows."""
    bins = np.minimum((probability * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    rows, promised, observed = (np.bincount(bins, part, CALIBRATION_BINS) for part in (None, probability, happened))
    return ratio(promised, rows), ratio(observed, rows), rows


def calibration_error(probabilities: np.ndarray, truth: np.ndarray) -> float:
    """The mean gap between the likeliest class's probability and how often that class is right."""
    promised, observed, rows = reliability(probabilities.max(axis=1), probabilities.argmax(axis=1) == truth)
    return float(np.average(np.abs(promised - observed), weights=rows))
