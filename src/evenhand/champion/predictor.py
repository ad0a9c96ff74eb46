"""Raw rows in, predictions out. The command, Python and MLflow all come this way."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from evenhand.champion.model import Champion
from evenhand.champion.profile import ColumnSummary, Profile
from evenhand.champion.strangeness import Watch, plausible_range
from evenhand.reading.frames import as_frame
from evenhand.table.departures import Ranges
from evenhand.table.intake import Batch, Intake, NewRows
from evenhand.table.notation import TEXT
from evenhand.table.schema import Schema

Tell = Callable[[str], None]


def warn(doubt: str) -> None:
    warnings.warn(doubt, stacklevel=2)


@dataclass(frozen=True)
class Predictor:
    champion: Champion
    schema: Schema
    settings: dict[str, Any] = field(default_factory=dict)  # of the comparison that chose it
    profile: Profile | None = None  # of the training columns. The champions of 0.1.0 have none

    def read(self, rows: NewRows, tell: Tell = warn) -> Iterator[Batch]:
        """After the last batch a ruined column is refused, and each that is far from the training rows is told of."""
        intake, watch = self.intake(), Watch(self._summaries, self._ranges)
        for batch in intake.read(rows):
            watch.add(batch.columns)
            yield batch
        intake.refuse_ruined()
        for doubt in watch.doubts(intake.losses):
            tell(doubt)

    def intake(self) -> Intake:
        return Intake(self.schema, self._ranges)

    def probabilities(self, table: Any, tell: Tell = warn) -> np.ndarray:
        batches = self.read(NewRows.of(as_frame(table)), tell)
        return np.concatenate([self.champion.probabilities(batch.features) for batch in batches])

    def predict(self, table: Any, tell: Tell = warn) -> pd.DataFrame:
        raw = as_frame(table)
        answers = [self.answers(batch.features) for batch in self.read(NewRows.of(raw), tell)]
        return (pd.concat(answers) if len(answers) > 1 else answers[0]).set_axis(raw.index)

    def answers(self, features: pd.DataFrame) -> pd.DataFrame:
        """The output's columns, for rows of typed features."""
        classes, probabilities = self.champion.classes, self.champion.probabilities(features)
        decided = self.champion.decide(probabilities)
        columns = {"prediction": pd.array(classes, dtype=TEXT).take(decided)}
        columns |= {f"p_{label}": column for label, column in zip(classes, probabilities.T, strict=True)}
        columns["confidence"] = probabilities[np.arange(len(decided)), decided]
        if self.champion.review_bar is not None:
            columns["review"] = columns["confidence"] < self.champion.review_bar
        return pd.DataFrame(columns)

    @cached_property
    def _summaries(self) -> dict[str, ColumnSummary]:
        return self.profile.columns if self.profile else {}

    @cached_property
    def _ranges(self) -> Ranges:
        measured = (name for name, own in self._summaries.items() if own.kind in ("number", "date") and own.quantiles)
        return {name: plausible_range(self._summaries[name]) for name in measured}
