"""Comparing methods over several data sets by their ranks (Demšar 2006)."""

from dataclasses import dataclass
from itertools import combinations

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

    def __str__(self) -> str:
        p_value = "p < 0.001" if self.p_value < 0.001 else f"p = {self.p_value:.3f}"
        return f"{self.name} test: statistic {self.statistic:.2f}, {p_value}"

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
    name, test = ("Friedman", stats.friedmanchisquare) if methods > 2 else ("Wilcoxon signed-rank", signed_rank)
    statistic, p_value = test(*merits.T) if np.ptp(merits, axis=1).any() else (0, 1)
    nemenyi = stats.studentized_range.ppf(1 - LEVEL, methods, np.inf) * np.sqrt(methods * (methods + 1) / (12 * tables))
    return RankTest(ranks, name, float(statistic), float(p_value), float(nemenyi))


@dataclass(frozen=True)
class PairTest:
    """Unlike a gap in average rank, it does not depend on which other methods ran (Benavoli et al. 2016)."""

    first: str
    second: str
    wins: int  # the data sets on which the first is better
    ties: int
    losses: int
    p_value: float
    p_holm: float  # adjusted for the number of pairs

    @property
    def significant(self) -> bool:
        return self.p_holm <= LEVEL


def pair_tests(merits: dict[str, np.ndarray]) -> list[PairTest]:
    """Wilcoxon's test of every pair of methods over the data sets, with Holm's correction."""
    pairs = list(combinations(merits, 2))
    p_values = np.array([signed_rank(merits[first], merits[second])[1] for first, second in pairs])
    order, adjusted = np.argsort(p_values), np.empty(len(pairs))
    adjusted[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(len(pairs), 0, -1)), 1)
    tests = []
    for (first, second), p_value, p_holm in zip(pairs, p_values.tolist(), adjusted.tolist(), strict=True):
        wins, ties, losses = (int((np.sign(merits[first] - merits[second]) == sign).sum()) for sign in (1, 0, -1))
        tests.append(PairTest(first, second, wins, ties, losses, p_value, p_holm))
    return tests


def signed_rank(first: np.ndarray, second: np.ndarray) -> tuple[float, float]:
    """Wilcoxon's statistic and its exact two-sided p-value. With ties, SciPy takes half a second or approximates."""
    gaps = (first - second).round(10)
    gaps = gaps[gaps != 0]
    doubled, chances = (2 * stats.rankdata(np.abs(gaps))).astype(int), np.ones(1)  # tied ranks end in a half
    for rank in doubled:
        chances = (np.pad(chances, (0, rank)) + np.pad(chances, (rank, 0))) / 2
    smaller = min(doubled[gaps > 0].sum(), doubled[gaps < 0].sum())
    return smaller / 2, min(2 * chances[: smaller + 1].sum(), 1)


def tables_needed(pairs: int) -> int:
    """With fewer data sets, even a method that wins on all of them cannot pass Holm's first step."""
    return int(np.ceil(np.log2(2 * pairs / LEVEL)))
