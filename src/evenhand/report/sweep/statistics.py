"""Comparing methods over several data sets by their ranks (Demšar 2006)."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from evenhand.scoring.uncertainty import LEVEL


@dataclass(frozen=True)
class RankTest:
    ranks: np.ndarray  # each method's average; 1 is best
    name: str
    statistic: float
    p_value: float
    critical_difference: float

    @property
    def significant(self) -> bool:
        return self.p_value <= LEVEL

    def groups(self) -> list[tuple[float, float]]:
        """The first and last rank of each longest run of methods that cannot be told apart."""
        ranks = np.sort(self.ranks)
        if not self.significant:
            return [(float(ranks[0]), float(ranks[-1]))]
        if len(ranks) == 2:
            return []
        ends = np.searchsorted(ranks, ranks + self.critical_difference) - 1
        longest = [at for at, end in enumerate(ends) if end > at and (at == 0 or end > ends[at - 1])]
        return [(float(ranks[at]), float(ranks[ends[at]])) for at in longest]


def rank_test(merits: np.ndarray) -> RankTest:
    """`merits` has a row for each data set and a column for each method; higher is better."""
    tables, methods = merits.shape
    ranks = stats.rankdata(-merits, axis=1).mean(axis=0)
    # Friedman's test needs three methods.
    name, test = ("Friedman", stats.friedmanchisquare) if methods > 2 else ("Wilcoxon signed-rank", stats.wilcoxon)
    statistic, p_value = test(*merits.T) if np.ptp(merits, axis=1).any() else (0, 1)
    nemenyi = stats.studentized_range.ppf(1 - LEVEL, methods, np.inf) * np.sqrt(methods * (methods + 1) / (12 * tables))
    return RankTest(ranks, name, float(statistic), float(p_value), float(nemenyi))
