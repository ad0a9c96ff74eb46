"""Raw rows in, predictions out. The command, Python and MLflow all come this way."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from evenhand.champion.model import Champion
from evenhand.champion.profile import Profile
from evenhand.table.schema import Schema


@dataclass(frozen=True)
class Predictor:
    champion: Champion
    schema: Schema
    settings: dict[str, Any] = field(default_factory=dict)  # of the comparison that chose it
    profile: Profile | None = None  # of the training columns. The champions of 0.1.0 have none

    def probabilities(self, raw: pd.DataFrame) -> np.ndarray:
        return self.champion.probabilities(self.schema.conform(raw.reset_index(drop=True)))

    def predict(self, raw: pd.DataFrame) -> pd.DataFrame:
        return self.answers(self.probabilities(raw), raw.index)

    def answers(self, probabilities: np.ndarray, index: pd.Index) -> pd.DataFrame:
        classes, decided = self.champion.classes, self.champion.decide(probabilities)
        columns = {"prediction": pd.array(classes, dtype="str").take(decided)}
        columns |= {f"p_{label}": column for label, column in zip(classes, probabilities.T, strict=True)}
        columns["confidence"] = probabilities[np.arange(len(decided)), decided]
        if self.champion.review_bar is not None:
            columns["review"] = columns["confidence"] < self.champion.review_bar
        return pd.DataFrame(columns, index)

    @property
    def output_types(self) -> dict[str, Any]:
        return dict(self.answers(np.zeros((0, len(self.champion.classes))), pd.RangeIndex(0)).dtypes)
