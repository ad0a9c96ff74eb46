"""Two models on the same rows."""

from dataclasses import dataclass

import numpy as np

from evenhand.scoring.metrics import limits
from evenhand.scoring.objective import Objective
from evenhand.scoring.predictions import Predictions
from evenhand.scoring.ranking import influence
from evenhand.scoring.uncertainty import DEVIATIONS, Bootstrap


@dataclass(frozen=True)
class Difference:
    """Two models' metrics, and the 95% interval of this one's less the other's."""

    this: float
    other: float
    low: float
    high: float

    @property
    def value(self) -> float:
        return self.this - self.other


def paired_difference(this: Predictions, other: Predictions, objective: Objective, seed: int) -> Difference:
    """Both are scored on each resample, so the luck that they share cancels."""
    truth, weights = this.truth, this.weights
    bootstrap = Bootstrap(truth, this.groups, objective, seed, weights=weights)

    def resampled(rows: Predictions) -> np.ndarray:
        if objective.judges_scores:
            return bootstrap.shifts(influence(objective.metric, rows.probabilities, truth, weights))
        return objective.merit(bootstrap.resample(rows.predicted))

    first, second = (
        objective.sign * objective.merit_of(truth, rows.probabilities, rows.predicted, weights)
        for rows in (this, other)
    )
    margin = DEVIATIONS * bootstrap.stretch * float((resampled(this) - resampled(other)).std())
    widest = float(np.ptp(limits(objective.metric)))
    return Difference(first, second, max(first - second - margin, -widest), min(first - second + margin, widest))
