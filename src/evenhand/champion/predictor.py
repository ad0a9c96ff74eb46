"""Raw rows in, predictions out. The command, Python and MLflow all come this way."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from evenhand.champion.card import output_columns
from evenhand.champion.model import Champion
from evenhand.table.schema import Schema


@dataclass(frozen=True)
class Predictor:
    champion: Champion
    schema: Schema
    settings: dict[str, Any] = field(default_factory=dict)  # of the comparison that chose it

    def probabilities(self, raw: pd.DataFrame) -> np.ndarray:
        return self.champion.probabilities(self.schema.conform(raw.reset_index(drop=True)))

    def predict(self, raw: pd.DataFrame) -> pd.DataFrame:
        classes, probabilities = self.champion.classes, self.probabilities(raw)
        prediction, *names = output_columns(classes)
        answers = pd.DataFrame(probabilities, columns=names, index=raw.index, dtype=float)
        answers.insert(0, prediction, pd.array(classes, dtype="str").take(self.champion.decide(probabilities)))
        return answers
