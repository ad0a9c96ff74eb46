"""Heats on the first fold, after which clear losers stop."""

import numpy as np

from evenhand.comparing.fits import Fits
from evenhand.comparing.grid import Pair, first_of_each
from evenhand.settings import FINALISTS, RaceSettings

CHEAP_HEAT = 0.25  # of a fold's rows. It is run even among finalists, to show who goes first if not all are afforded
CLEAR_LOSS = 2.5  # standard errors behind the leader


def race(fits: Fits, runners: list[Pair], settings: RaceSettings, rows: int) -> list[Pair]:
    """The pairs that reach the final, the likeliest first. Heats run on the first fold, of about `rows` rows."""
    for rung in sorted(settings.rungs):
        if len(runners) <= FINALISTS and rung > CHEAP_HEAT * rows:
            break
        whole = rung >= rows
        fits.fit(runners, 1, f"Heat on {min(rung, rows):,} rows", None if whole else rung)
        losses = {pair: fits.losses(pair) for pair in runners if not fits.error(pair)}
        ranked = sorted(losses, key=lambda pair: losses[pair].mean())
        runners = _seeded(ranked) + [pair for pair in ranked if not _clearly_worse(losses[pair], losses[ranked[0]])]
        runners = list(dict.fromkeys(runners))
        if whole:
            break
    return runners


def _seeded(ranked: list[Pair]) -> list[Pair]:
    """The best few, each of a different model: a blend gains more from variety than from a near twin."""
    return first_of_each(ranked, lambda pair: pair[0])[:FINALISTS]


def _clearly_worse(losses: np.ndarray, leader: np.ndarray) -> bool:
    gaps = losses - leader
    return bool(gaps.mean() > CLEAR_LOSS * gaps.std() / np.sqrt(len(gaps)))
