"""The model that users take away."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from evenhand.champion.shortcuts import quickest
from evenhand.deciding.blend import Blend
from evenhand.deciding.rules import Rule
from evenhand.learning.fitting import Fitted
from evenhand.learning.voting import Vote
from evenhand.table.encoding import Encoded, Encoder


@dataclass
class Member:
    fits: list[Fitted]
    vote: Vote | None

    @cached_property
    def _quick_fits(self) -> list[Fitted]:
        return [replace(own, estimator=quickest(own.estimator)) if own.form == "dense" else own for own in self.fits]

    def scores(self, rows: Encoded) -> np.ndarray:
        scores = [fitted.scores(rows) for fitted in self._quick_fits]
        return self.vote.combine(scores) if self.vote else scores[0]


@dataclass
class Champion:
    name: str
    classes: list[str]
    encoder: Encoder
    members: list[Member]
    blend: Blend
    rule: Rule
    review_bar: float | None = None  # a row whose confidence is below it is marked for review

    def probabilities(self, features: pd.DataFrame) -> np.ndarray:
        """A row for each row of typed features, a column for each class."""
        if not len(features):
            return np.zeros((0, len(self.classes)))
        return self._blended(self.encoder.transform(features))

    def probabilities_of_row(self, values: Mapping[str, Any]) -> np.ndarray:
        """The same for one row of typed values, unless the champion `reads_table`."""
        return self._blended(self.encoder.transform_row(values))

    @property
    def reads_table(self) -> bool:
        return any(fitted.form == "table" for member in self.members for fitted in member.fits)

    def _blended(self, rows: Encoded) -> np.ndarray:
        return self.blend.probabilities([member.scores(rows) for member in self.members]).T

    def decide(self, probabilities: np.ndarray) -> np.ndarray:
        return self.rule.decide(probabilities.T)
