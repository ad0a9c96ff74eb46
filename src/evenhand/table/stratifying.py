"""Dealing whole groups of rows into parts, so that each part gets its share of every class."""

import numpy as np

MOST_PLACED_SINGLY = 500


def deal(labels: np.ndarray, groups: np.ndarray, shares: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Each row's part. The groups that weigh most in some class are placed one by one; the rest fill the gaps."""
    groups = np.unique(groups, return_inverse=True)[1]
    totals, sizes = np.bincount(labels), np.bincount(groups)
    pairs, rows = np.unique(groups * len(totals) + labels, return_counts=True)
    group, label = np.divmod(pairs, len(totals))
    starts = np.searchsorted(group, np.arange(len(sizes) + 1))
    parts, loads = np.full(len(sizes), -1), np.zeros((len(shares), len(totals)))

    # The jitter lets repeats differ even when no two groups are the same size.
    weight = np.maximum.reduceat(rows / totals[label], starts[:-1]) * random.uniform(0.7, 1.3, len(sizes))
    several = np.flatnonzero(sizes > 1)
    for heavy in several[np.argsort(-weight[several], kind="stable")[:MOST_PLACED_SINGLY]]:
        own = slice(starts[heavy], starts[heavy + 1])
        parts[heavy] = _emptiest(loads, shares, totals, label[own], rows[own])
        loads[parts[heavy], label[own]] += rows[own]

    # Each other group goes with its rarest class, and the rarest classes choose first.
    by_rarity = np.argsort(totals, kind="stable")
    rarest = np.minimum.reduceat(np.argsort(by_rarity)[label], starts[:-1])
    waiting = random.permutation(np.flatnonzero(parts[group] < 0))
    waiting = waiting[np.argsort(rarest[group[waiting]], kind="stable")]
    ends = np.searchsorted(rarest[group[waiting]], np.arange(1, len(totals)))
    for current, entries in zip(by_rarity, np.split(waiting, ends), strict=True):
        if len(leading := entries[label[entries] == current]):
            quotas = _quotas(loads, shares, current, int(rows[leading].sum()))
            middles = np.cumsum(rows[leading]) - rows[leading] / 2
            parts[group[leading]] = np.searchsorted(np.cumsum(quotas), middles)
            np.add.at(loads, (parts[group[entries]], label[entries]), rows[entries])
    return parts[groups]


def _emptiest(loads: np.ndarray, shares: np.ndarray, totals: np.ndarray, labels: np.ndarray, rows: np.ndarray) -> int:
    """The part where a group adds least to the squared distance from the wanted class counts."""
    fullness = (loads[:, labels] + rows / 2) / np.outer(shares, totals[labels])
    cost = fullness @ (rows / totals[labels])
    return int(np.lexsort((loads.sum(axis=1) / shares, cost.round(12)))[0])


def _quotas(loads: np.ndarray, shares: np.ndarray, label: int, count: int) -> np.ndarray:
    """How many of a class's remaining rows each part takes. Odd rows go to the parts with the fewest rows so far."""
    lacking = np.maximum(shares * (loads[:, label].sum() + count) - loads[:, label], 0)
    exact = (lacking * count / lacking.sum()).round(9)
    quotas = np.floor(exact)
    order = np.lexsort((loads.sum(axis=1) / shares, (quotas - exact).round(6)))
    quotas[order[: count - int(quotas.sum())]] += 1
    return quotas
