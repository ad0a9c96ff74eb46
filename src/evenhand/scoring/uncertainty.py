"""Intervals, from one set of resamples that everything scored on the same rows shares."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from scipy.special import entr, stdtrit

from evenhand.scoring.metrics import METRICS, Tally, limits, ratio
from evenhand.scoring.objective import Objective
from evenhand.scoring.ranking import LOSSES

RESAMPLES = 1000
MOST_BLOCKS = 1000
LEVEL = 0.05
DEVIATIONS = NormalDist().inv_cdf(1 - LEVEL / 2)
FEWEST_GROUPS = 1.5  # below this, one group is nearly all there is, and it shows nothing of how groups differ
WIDEST = 1e6  # a stretch that fills any metric's range, yet leaves "no difference at all" at zero


def student(freedom: float) -> float:
    """How much wider a 95% interval is when its spread is estimated with these degrees of freedom."""
    return float(stdtrit(max(freedom, 1), 1 - LEVEL / 2)) / DEVIATIONS


def effective_groups(sizes: np.ndarray) -> float:
    """The number of equal groups that these are worth."""
    return float(np.exp(entr(sizes / sizes.sum()).sum()))


def typical_weight(weights: np.ndarray) -> float:
    """Of the row that a unit of weight belongs to: what one more row like these would add."""
    return float(ratio(weights @ weights, weights.sum()))


@dataclass(frozen=True)
class Spread:
    """How far each headline metric's resamples reach, down and up."""

    reach: dict[str, np.ndarray]
    groups: float

    def margins(self, like: "Spread | None" = None) -> dict[str, np.ndarray]:
        """Resampling a few groups understates their variance, which is also poorly known: hence Student's t.

        `like` is the spread among other groups of the same kind. It is pooled with this one, as in a two-sample test.
        """
        spreads = [self, like] if like else [self]
        freedom = sum(spread.groups - 1 for spread in spreads)
        if freedom < FEWEST_GROUPS - 1:
            return {name: np.full(2, WIDEST) for name in self.reach}
        squares = {
            name: sum(spread.reach[name] ** 2 * spread.groups * (spread.groups + 1) for spread in spreads)
            for name in self.reach
        }
        return {name: student(freedom) * np.sqrt(total / freedom / self.groups) for name, total in squares.items()}


def interval_ends(scores: dict[str, float], margins: dict[str, np.ndarray]) -> dict[str, float]:
    """As `<name>_low` and `<name>_high`."""
    ends: dict[str, float] = {}
    for name, margin in margins.items():
        low, high = np.clip(scores[name] + margin * [-1, 1], *limits(name))
        ends |= {f"{name}_low": float(low), f"{name}_high": float(high)}
    return ends


class Bootstrap:
    """Resamples whole groups. Many groups are dealt into blocks at random, which keeps the variance and saves time."""

    def __init__(
        self,
        truth: np.ndarray,
        groups: np.ndarray,
        objective: Objective,
        seed: int,
        repeats: int = 1,
        weights: np.ndarray | None = None,
    ) -> None:
        self.truth, self.objective, self.repeats, self.weights = truth, objective, repeats, weights
        self.random = np.random.default_rng(seed)
        distinct, group_of_row = np.unique(groups, return_inverse=True)
        blocks = min(len(distinct), MOST_BLOCKS)
        self.block_of_row = (self.random.permutation(len(distinct)) % blocks)[group_of_row]
        self.groups = effective_groups(np.bincount(self.block_of_row))
        # Smooth weights (the Bayesian bootstrap) never lose a rare class from a resample.
        self.copies = self.random.dirichlet(np.ones(blocks), RESAMPLES) * blocks
        self.unseen = self.random.standard_gamma(0.5, (3, RESAMPLES, objective.classes)) * self._row_weights()

    def _row_weights(self) -> np.ndarray:
        """What one more hit, miss and false alarm would weigh, for each class that has rows."""
        weights = np.ones(len(self.truth)) if self.weights is None else self.weights
        total, squares = (np.bincount(self.truth, weights**power, self.objective.classes) for power in (1, 2))
        own, others = ratio(squares, total), ratio(squares.sum() - squares, total.sum() - total)
        return np.array([own, own, np.where(others > 0, others, own) * (total > 0)])[:, None]

    @property
    def stretch(self) -> float:
        """The factor by which resamples must be drawn out from their centre, where groups are few."""
        return float(Spread({"": np.ones(2)}, self.groups).margins()[""][0])

    def resample(self, predicted: np.ndarray) -> Tally:
        by_block = self.objective.tally(self.truth, predicted, self.weights, self.block_of_row)
        return by_block.changed(lambda counts: self.copies @ counts / self.repeats)

    def shifts(self, influence: np.ndarray) -> np.ndarray:
        """How far each resample moves a metric of scores, given each row's influence on it."""
        return self.copies @ np.bincount(self.block_of_row, influence)

    def softened_shifts(self, influence: np.ndarray) -> np.ndarray:
        """With half a row more of each class, which the scores get wrong."""
        miss = self.unseen[1]
        actual = np.bincount(self.truth, self.weights, self.objective.classes) / self.repeats
        if self.objective.metric in LOSSES:
            return self.shifts(influence) + miss.sum(axis=1) / actual.sum()
        return self.shifts(influence) - ratio(miss, actual + miss).sum(axis=1) / np.count_nonzero(actual)

    def spread(self, resampled: Tally, influence: np.ndarray | None = None) -> Spread:
        """A metric of scores needs its rows' `influence`, and is left out without it.

        Five hits out of five would resample as certainty. So the width comes from counts with half a hit, half a miss
        and half a false alarm added to each class, as in a Jeffreys interval.
        """
        objective, (hit, miss, alarm) = self.objective, self.unseen
        hits, predicted, actual = resampled.hits + hit, resampled.predicted + hit + alarm, resampled.actual + hit + miss
        softened = Tally(hits, predicted, actual, resampled.cost + miss)
        values = {name: METRICS[name](softened, objective.beta) for name in objective.headline if name in METRICS}
        if influence is not None:
            values[objective.metric] = self.softened_shifts(influence)
        reach = {name: np.diff(np.quantile(own, [LEVEL / 2, 0.5, 1 - LEVEL / 2])) for name, own in values.items()}
        return Spread(reach, self.groups)

    def intervals(
        self, resampled: Tally, scores: dict[str, float], widening: float = 1.0, influence: np.ndarray | None = None
    ) -> dict[str, float]:
        """95% intervals around the headline `scores`."""
        margins = self.spread(resampled, influence).margins()
        return interval_ends(scores, {name: widening * margin for name, margin in margins.items()})
