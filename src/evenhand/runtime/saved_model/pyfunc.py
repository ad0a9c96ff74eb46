"""Raw rows in, predictions out: for `evenhand predict`, and for MLflow, which finds this module by name."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from evenhand.data.schema import Schema
from evenhand.runtime.process import import_from
from evenhand.runtime.saved_model.card import TRUST_VARIABLE, output_columns
from evenhand.runtime.saved_model.store import load_champion

if TYPE_CHECKING:
    from evenhand.learning.champion import Champion


@dataclass(frozen=True)
class Predictor:
    champion: Champion
    schema: Schema

    def predict(self, raw: pd.DataFrame) -> pd.DataFrame:
        classes = self.champion.classes
        probabilities = self.champion.probabilities(self.schema.conform(raw.reset_index(drop=True)))
        decisions = self.champion.decide(probabilities)
        prediction, *names = output_columns(classes)
        answers = pd.DataFrame(probabilities, columns=names, index=raw.index, dtype=float)
        answers.insert(0, prediction, pd.array(classes, dtype="str").take(decisions))
        return answers


def _load_pyfunc(path: str) -> Predictor:
    trust = os.environ.get(TRUST_VARIABLE, "").replace(",", " ").split()
    if trust:
        import_from(Path.cwd())
    return Predictor(*load_champion(Path(path), trust))
