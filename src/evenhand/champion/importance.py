"""Which of the user's columns the champion leans on."""

from typing import Any

import numpy as np
import pandas as pd

from evenhand.champion.model import Champion
from evenhand.learning.rows import thin
from evenhand.scoring.objective import Objective

PREDICTED_ROWS = 10_000  # in all, so that the cost does not grow with the table
FEWEST_ROWS = 200
MOST_SHUFFLES = 5
MOST_COLUMNS = 200


def permutation_importance(
    champion: Champion, features: pd.DataFrame, truth: np.ndarray, objective: Objective, seed: int
) -> list[dict[str, Any]]:
    """How much worse the metric gets when one column is shuffled, largest first. Empty for very wide tables."""
    columns, random = list(features.columns), np.random.default_rng(seed)
    if len(columns) > MOST_COLUMNS:
        return []
    kept, weights = thin(truth, max(PREDICTED_ROWS // len(columns), FEWEST_ROWS), seed)
    shuffles = int(np.clip(PREDICTED_ROWS // (len(kept) * len(columns)), 1, MOST_SHUFFLES))
    own = np.tile(kept, (1 + len(columns), shuffles))  # the first block stays as it is
    blocks = {}
    for at, name in enumerate(columns, 1):
        sources = own.copy()
        sources[at] = random.integers(len(truth), size=own.shape[1])
        blocks[name] = features[name].array.take(sources.ravel())
    predicted = champion.decide(champion.probabilities(pd.DataFrame(blocks))).reshape(own.shape)
    merits = [objective.merit(objective.tally(truth[own[0]], block, np.tile(weights, shuffles))) for block in predicted]
    losses = merits[0] - np.array(merits[1:])
    return [{"column": columns[at], "loss": round(losses[at], 6)} for at in np.argsort(-losses, kind="stable")]
