"""Whether two procedures differ, allowing for the luck of the scored rows and for the luck of training."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evenhand.scoring.uncertainty import DEVIATIONS, LEVEL, student

LEAST_FREEDOM = 4  # that of five folds
ASSUMED_LUCK = 2  # with fewer, each missing fold is taken to vary this many times as much as its rows explain


@dataclass(frozen=True)
class Draws:
    """A score, or a difference of two, with what it would have been on other rows."""

    value: float
    resampled: np.ndarray
    without_fold: np.ndarray  # with each fold left out in turn

    def __sub__(self, other: "Draws") -> "Draws":
        return Draws(self.value - other.value, self.resampled - other.resampled, self.without_fold - other.without_fold)

    @classmethod
    def mean(cls, several: Sequence["Draws"]) -> "Draws":
        return cls(*(np.mean([vars(one)[name] for one in several], axis=0) for name in vars(several[0])))


@dataclass(frozen=True)
class Judge:
    stretch: float = 1.0  # of resamples, where groups are few
    repeats: int = 1

    def error(self, gap: Draws) -> float:
        """The standard error of a difference, enlarged so that the normal quantile applies.

        Resampling takes the fitted models as given. But each fold has a fit of its own, so the folds' disagreement
        (by the jackknife) shows the luck of samplers and seeds as well. The larger of the two counts.
        """
        by_rows, folds = float(gap.resampled.var()), len(gap.without_fold)
        freedom = max(folds - 1, LEAST_FREEDOM)
        squares = (folds - 1) ** 2 * gap.without_fold.var() + (freedom - folds + 1) * ASSUMED_LUCK * by_rows
        by_rows *= self.stretch**2
        shared = by_rows * (1 - 1 / self.repeats)  # repeats score the same rows, whose luck they cannot show
        return float(np.sqrt(max(by_rows, student(freedom) ** 2 * squares / freedom + shared)))

    def effect(self, gap: Draws) -> dict[str, float]:
        """Symmetric, since percentiles would call a gain of a single row certain: no resample turns it into a loss."""
        change, margin = float(gap.value), DEVIATIONS * self.error(gap)
        return {"effect": change, "effect_low": change - margin, "effect_high": change + margin}

    def tied_with_best(self, cells: Sequence[Draws], sign: int = 1) -> list[bool]:
        """Which cells a paired comparison cannot tell from the best.

        The bar is the largest gap that chance gives among all the comparisons at once (the max-t method).
        """
        best = max(cells, key=lambda cell: sign * cell.value)
        gaps = [best - cell for cell in cells]
        by_chance = [np.abs(gap.resampled - gap.resampled.mean()) / max(gap.resampled.std(), 1e-12) for gap in gaps]
        bar = max(np.quantile(np.max(by_chance, axis=0), 1 - LEVEL), DEVIATIONS)
        return [bool(abs(gap.value) <= bar * self.error(gap) + 1e-12) for gap in gaps]
