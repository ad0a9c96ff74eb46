"""Scores of scores: how well a learner orders rows, and how well its probabilities or margins fit."""

import numpy as np

from evenhand.scoring.metrics import ratio

CALIBRATION_BINS = 10
AREAS = ("roc_auc", "average_precision")
LOSSES = ("cross_entropy", "brier")
SCORE_METRICS = (*(f"{area}_macro" for area in AREAS), *LOSSES)  # the values of `metric` that no rule changes


def score_quality(
    scores: np.ndarray,
    kind: str,
    truth: np.ndarray,
    weights: np.ndarray | None = None,
    areas: dict[str, np.ndarray] | None = None,
) -> dict[str, float]:
    """The means of `class_areas`, which may be given; then the losses that this kind of score has."""
    support, quality = np.bincount(truth, weights, scores.shape[1]), {}
    for name, values in (areas or class_areas(scores, truth, weights)).items():
        if (known := ~np.isnan(values)).any():
            quality[f"{name}_macro"] = float(values[known].mean())
            quality[f"{name}_weighted"] = float(np.average(values[known], weights=support[known]))
    if kind == "probability":
        quality |= {name: score_by(name, scores, truth, weights) for name in LOSSES}
    elif kind == "margin":
        quality["hinge_loss"] = float(np.average(np.maximum(0, 1 - margins(scores, truth)), weights=weights))
    return quality


def score_by(metric: str, scores: np.ndarray, truth: np.ndarray, weights: np.ndarray | None = None) -> float:
    """One of `SCORE_METRICS`. Rows of a single class have no order, and count as chance does."""
    if metric in LOSSES:
        return float(np.average(_row_losses(metric, scores, truth), weights=weights))
    areas = class_areas(scores, truth, weights)[metric.removesuffix("_macro")]
    return 0.5 if np.isnan(areas).all() else float(np.nanmean(areas))


def influence(metric: str, scores: np.ndarray, truth: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """How much one more copy of each row would move the metric. Resamples are sums of these, and need no new sort."""
    weights = np.ones(len(truth)) if weights is None else weights
    if metric in LOSSES:
        losses = _row_losses(metric, scores, truth)
        return (losses - np.average(losses, weights=weights)) * weights / weights.sum()
    of_class = _roc_influence if metric == "roc_auc_macro" else _precision_influence
    labels = _ranked_classes(truth)
    pulls = sum(of_class(np.ascontiguousarray(scores[:, label]), truth == label, weights) for label in labels)
    return pulls * weights / max(len(labels), 1)


class Ladder:
    """Scores in order, which says how much weight lies on either side of any other score."""

    def __init__(self, scores: np.ndarray, weights: np.ndarray | None) -> None:
        self.steps = np.sort(scores)
        self.climbed = np.arange(len(scores) + 1.0)
        if weights is not None:
            self.climbed[1:] = weights[np.argsort(scores)].cumsum()
        self.total = self.climbed[-1]

    def at_least(self, scores: np.ndarray) -> np.ndarray:
        return self.total - self.climbed[np.searchsorted(self.steps, scores, "left")]

    def at_most(self, scores: np.ndarray) -> np.ndarray:
        return self.climbed[np.searchsorted(self.steps, scores, "right")]

    def beaten(self, scores: np.ndarray) -> np.ndarray:
        """The share of the weight that is lower, with half of the ties."""
        return (1 + (self.at_most(scores) - self.at_least(scores)) / self.total) / 2


def ladders(scores: np.ndarray, positive: np.ndarray, weights: np.ndarray | None) -> list[Ladder]:
    """Of one class's own rows, and of the others."""
    return [Ladder(scores[side], None if weights is None else weights[side]) for side in (positive, ~positive)]


def _ranked_classes(truth: np.ndarray) -> np.ndarray:
    support = np.bincount(truth)
    return np.flatnonzero((support > 0) & (support < len(truth)))


def class_areas(scores: np.ndarray, truth: np.ndarray, weights: np.ndarray | None = None) -> dict[str, np.ndarray]:
    """ROC-AUC and average precision of each class against the rest; NaN where either side has no rows."""
    areas = np.full((len(AREAS), scores.shape[1]), np.nan)
    for label in _ranked_classes(truth):
        own, others = ladders(scores[:, label], truth == label, weights)
        found, shares = own.at_least(own.steps), np.diff(own.climbed) / own.total
        areas[:, label] = shares @ others.beaten(own.steps), shares @ ratio(found, found + others.at_least(own.steps))
    return dict(zip(AREAS, areas, strict=True))


def _roc_influence(scores: np.ndarray, positive: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """As in DeLong's test."""
    own, others = ladders(scores, positive, weights)
    won = np.where(positive, others.beaten(scores), 1 - own.beaten(scores))
    return (won - np.average(won, weights=weights)) / np.where(positive, own.total, others.total)


def _precision_influence(scores: np.ndarray, positive: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A row changes the precision at every positive row that it equals or outranks, and may be one of those itself."""
    own, others = ladders(scores, positive, weights)
    found, shares = own.at_least(own.steps), np.diff(own.climbed) / own.total
    chosen = found + others.at_least(own.steps)
    precision = found / chosen
    pulls = -Ladder(own.steps, shares * precision / chosen).at_most(scores)
    own_precision = precision[np.searchsorted(own.steps, scores[positive])]
    pulls[positive] += Ladder(own.steps, shares / chosen).at_most(scores[positive])
    pulls[positive] += (own_precision - shares @ precision) / own.total
    return pulls


def margins(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """How far each row is on the right side. Two classes share one margin, stored as (-m, m)."""
    rows = np.arange(len(truth))
    own = scores[rows, truth].astype(float)
    if scores.shape[1] == 2:
        return own
    others = np.array(scores.T)
    others[truth, rows] = -np.inf
    return own - others.max(axis=0)


def _row_losses(metric: str, probabilities: np.ndarray, truth: np.ndarray) -> np.ndarray:
    own = probabilities[np.arange(len(truth)), truth].astype(float)
    if metric == "cross_entropy":
        return -np.log(np.maximum(own, np.finfo(np.float32).eps))
    squares = np.einsum("ij,ij->i", probabilities, probabilities, dtype=float)
    # scikit-learn's convention: for two classes, the error of one probability only.
    return (squares - 2 * own + 1) / (2 if probabilities.shape[1] == 2 else 1)


def reliability(
    probability: np.ndarray, happened: np.ndarray, weights: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each tenth of the probability scale: the mean probability, the share that happened, and the rows."""
    bins = np.minimum((probability * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    each = 1 if weights is None else weights
    promised, observed = (np.bincount(bins, part * each, CALIBRATION_BINS) for part in (probability, happened))
    rows = np.bincount(bins, weights, CALIBRATION_BINS)
    return ratio(promised, rows), ratio(observed, rows), rows


def calibration_error(probabilities: np.ndarray, truth: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The mean gap between the likeliest class's probability and how often that class is right."""
    promised, observed, rows = reliability(probabilities.max(axis=1), probabilities.argmax(axis=1) == truth, weights)
    return float(np.average(np.abs(promised - observed), weights=rows))
