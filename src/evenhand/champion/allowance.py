"""How the saved champion differs from the folds' models: it learns from more rows, and there is only one of it."""

import numpy as np

from evenhand.scoring.chance import chance_score, gain_from_mixing
from evenhand.scoring.metrics import direction, limits
from evenhand.scoring.objective import Objective
from evenhand.scoring.predictions import Predictions
from evenhand.scoring.uncertainty import DEVIATIONS, LEVEL, interval_ends

MOST_ERRORS = 1.25  # standard errors of the score: with many rows, a curve may have levelled off unseen


def allowances(
    rows: Predictions, folds: np.ndarray, scores: dict[str, float], objective: Objective, growth: float
) -> dict[str, float]:
    """What to add to each headline metric. The champion has `growth` times the rows of a fold's model."""
    if scores["chance_p_value"] > LEVEL:  # nothing was learned, so more rows will not help
        return {name: -round(gain_from_mixing(name, rows, folds, objective), 8) for name in objective.headline}
    return _from_more_rows(rows, scores, objective, growth) if growth > 1 else {}


def _from_more_rows(
    rows: Predictions, scores: dict[str, float], objective: Objective, growth: float
) -> dict[str, float]:
    """Errors are taken to fall as a power of the rows, from chance's at one row a class to those measured."""
    counts = np.bincount(rows.truth) / rows.repeats
    class_rows = max(1 / np.mean(1 / counts[counts > 0]), np.e)  # the harmonic mean: the rarest classes set the pace
    gains = {}
    for name in objective.headline:
        perfect = max(direction(name), 0)
        error, blind_error = abs(perfect - scores[name]), abs(perfect - chance_score(name, rows, objective))
        power = np.log(blind_error / error) / np.log(class_rows) if blind_error > error > 0 else 0
        standard_error = (scores[f"{name}_high"] - scores[f"{name}_low"]) / (2 * DEVIATIONS * rows.widening)
        gain = min(error * (1 - growth**-power), MOST_ERRORS * standard_error)
        gains[name] = round(direction(name) * float(gain), 8)
    return gains


def with_allowances(scores: dict[str, float], gains: dict[str, float]) -> dict[str, float]:
    """Each interval moves with its score."""
    moved = {name: float(np.clip(scores[name] + gain, *limits(name))) for name, gain in gains.items()}
    margins = {name: np.diff([scores[f"{name}_low"], scores[name], scores[f"{name}_high"]]) for name in gains}
    return scores | {name: round(value, 8) for name, value in (moved | interval_ends(moved, margins)).items()}
