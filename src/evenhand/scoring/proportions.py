"""A share of some rows, such as a recall or a flag rate, with its interval."""

from dataclasses import dataclass

import numpy as np

from evenhand.scoring.metrics import ratio


@dataclass(frozen=True)
class Proportion:
    value: float
    low: float  # of its 95% interval
    high: float
    hits: int  # out of `rows`; both are plain counts, whatever the rows weigh
    rows: int


def wilson(hits: np.ndarray, misses: np.ndarray, errors: float, units: tuple[float, float] = (1, 1)) -> np.ndarray:
    """Wilson's bound on the share of hits, `errors` standard errors up, or down if that is negative.

    `units` says how much of each total is one independent row. The bound is found for such rows, and weighed again.
    """
    hits, misses = hits / units[0], np.maximum(misses, 0) / units[1]
    spread = errors * np.sqrt(ratio(hits * misses, hits + misses) + errors**2 / 4)
    bound = np.clip(ratio(hits + errors**2 / 2 + spread, hits + misses + errors**2), 0, 1)
    return bound * units[0] / (bound * units[0] + (1 - bound) * units[1])
