"""Intervals, ties and chance, from one set of resamples that everything scored on the same rows shares."""

from statistics import NormalDist

import numpy as np

from evenhand.scoring.metrics import METRICS, Tally
from evenhand.scoring.objective import Objective

RESAMPLES = 1000
MOST_BLOCKS = 1000
MOST_COUNTS = 5_000_000  # of shuffled confusion matrices, in memory at once
LEVEL = 0.05
DEVIATIONS = NormalDist().inv_cdf(1 - LEVEL / 2)


class Bootstrap:
    """Resamples whole groups. Many groups are dealt into blocks at random, which keeps the variance and saves time."""

    def __init__(self, truth: np.ndarray, groups: np.ndarray, objective: Objective, seed: int, repeats: int = 1):
        self.truth, self.objective, self.repeats = truth, objective, repeats
        self.random = np.random.default_rng(seed)
        distinct, group_of_row = np.unique(groups, return_inverse=True)
        self.blocks = min(len(distinct), MOST_BLOCKS)
        self.block_of_row = (self.random.permutation(len(distinct)) % self.blocks)[group_of_row]
        # Smooth weights (the Bayesian bootstrap) never lose a rare class from a resample.
        self.weights = self.random.standard_exponential((RESAMPLES, self.blocks)) / repeats
        self.actual = self._total(truth)
        self.unseen = self.random.standard_gamma(0.5, (3, *self.actual.shape)) * (self.actual > 0)

    def _total(self, labels: np.ndarray, amounts: np.ndarray | None = None) -> np.ndarray:
        classes = self.objective.classes
        by_block = np.bincount(self.block_of_row * classes + labels, amounts, self.blocks * classes)
        return self.weights @ by_block.reshape(self.blocks, classes)

    def resample(self, predicted: np.ndarray) -> Tally:
        hits, costs = self._total(self.truth, predicted == self.truth), self.objective.costs
        cost = self.actual - hits if costs is None else self._total(self.truth, costs[self.truth, predicted])
        return Tally(hits, self._total(predicted), self.actual, cost)

    def intervals(
        self, resampled: Tally, scores: dict[str, float], widening: float = 1.0, choices: Tally | None = None
    ) -> dict[str, float]:
        """95% intervals around the main `scores`, as `<name>_low` and `<name>_high`.

        `choices` holds the results of other choices that like rows led to; their spread is added.

        Five hits out of five would resample as certainty. So the width comes from counts with half a hit, half a miss
        and half a false alarm added to each class, as in a Jeffreys interval.
        """
        hit, miss, alarm = self.unseen
        hits, predicted, actual = resampled.hits + hit, resampled.predicted + hit + alarm, resampled.actual + hit + miss
        softened = Tally(hits, predicted, actual, resampled.cost + miss)
        ends: dict[str, float] = {}
        for name in ("f1_macro", "f1_weighted", self.objective.metric):
            values = METRICS[name](softened, self.objective.beta)
            by_rows = widening * (np.quantile(values, [LEVEL / 2, 1 - LEVEL / 2]) - np.median(values))
            by_choice = DEVIATIONS * METRICS[name](choices, self.objective.beta).std(ddof=1) if choices else 0
            low, high = scores[name] + np.hypot(by_rows, by_choice) * [-1, 1]
            least, most = {"cost": (0, np.inf), "mcc": (-1, 1)}.get(name, (0, 1))
            ends |= {f"{name}_low": float(max(low, least)), f"{name}_high": float(min(high, most))}
        return ends

    def against_chance(self, predicted: np.ndarray) -> tuple[float, float]:
        """The metric's mean when labels are shuffled against these predictions, and the p-value of doing better.

        Shuffling treats rows as independent, which groups and repeats are not; resampling allows for that but is
        loose for tiny classes. The larger p-value counts.
        """
        from scipy.stats import random_table

        objective, resampled = self.objective, self.resample(predicted)
        seen = objective.tally(self.truth, predicted)
        tables = random_table(seen.actual, seen.predicted, seed=self.random)
        batch = int(np.clip(MOST_COUNTS // objective.classes**2, 1, RESAMPLES))
        batches = (tables.rvs(batch, method="patefield") for _ in range(0, RESAMPLES, batch))
        shuffled = np.concatenate([objective.merit(Tally.of(part, objective.costs)) for part in batches])[:RESAMPLES]
        by_shuffling = np.sum(shuffled >= objective.merit(seen) - 1e-12)
        by_resampling = np.sum(objective.merit(resampled) <= objective.merit(_unrelated(resampled, objective.costs)))
        return objective.sign * float(shuffled.mean()), (1 + int(max(by_shuffling, by_resampling))) / (1 + RESAMPLES)


def _unrelated(tally: Tally, costs: np.ndarray | None) -> Tally:
    """What the same numbers of predictions of each class would get, on average, if dealt at random."""
    shares = tally.predicted / tally.rows[:, None]
    cost_of_a_row = 1 - shares if costs is None else shares @ costs.T
    return Tally(tally.actual * shares, tally.predicted, tally.actual, tally.actual * cost_of_a_row)


def tied_with_best(merits: np.ndarray, resampled: np.ndarray) -> np.ndarray:
    """Which cells a paired comparison cannot tell from the best. `resampled` has a row for each cell.

    The bar is the largest gap that chance gives among all the comparisons at once (the max-t method).
    """
    best = merits.argmax()
    gaps = resampled[best] - resampled
    spread = np.maximum(gaps.std(axis=1), 1e-12)
    by_chance = np.abs(gaps - gaps.mean(axis=1, keepdims=True)) / spread[:, None]
    return merits[best] - merits <= np.quantile(by_chance.max(axis=0), 1 - LEVEL) * spread


def paired_effect(change: float, resampled_changes: np.ndarray) -> dict[str, float]:
    """Symmetric, since percentiles would call a gain of a single row certain: no resample turns it into a loss."""
    margin = DEVIATIONS * float(resampled_changes.std())
    return {"effect": change, "effect_low": change - margin, "effect_high": change + margin}
