"""Several learners' scores as one set of probabilities."""

from dataclasses import dataclass

import numpy as np

from evenhand.deciding.calibration import Calibration, ScoreKind, evidence


@dataclass(frozen=True)
class Blend:
    """A weighted mean of calibrated cells. A single cell is a blend of one."""

    kinds: list[ScoreKind]
    calibrations: list[Calibration]
    weights: list[float]

    def probabilities(self, scores: list[np.ndarray]) -> np.ndarray:
        parts = zip(scores, self.kinds, self.calibrations, self.weights, strict=True)
        return np.sum([weight * calibration.apply(evidence(own, kind)) for own, kind, calibration, weight in parts], 0)
