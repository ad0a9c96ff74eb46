"""Raw rows in, predictions out. The command, Python and MLflow all come this way."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from evenhand.champion.model import Champion
from evenhand.champion.one_row import OneRow
from evenhand.champion.profile import ColumnSummary, Profile
from evenhand.champion.strangeness import Watch, plausible_range
from evenhand.reading.frames import as_frame
from evenhand.table.departures import Ranges
from evenhand.table.intake import Batch, Intake, NewRows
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
        raw = as_frame(table)
        if self._one_row and (values := self._one_row.read(raw)):
            return self.champion.probabilities_of_row(values)
        batches = self.read(NewRows.of(raw), tell)
        return np.concatenate([self.champion.probabilities(batch.features) for batch in batches])

    def predict(self, table: Any, tell: Tell = warn) -> pd.DataFrame:
        raw = as_frame(table)
        return self.answers(self.probabilities(raw, tell), raw.index)

    def answers(self, probabilities: np.ndarray, index: pd.Index | None = None) -> pd.DataFrame:
        """The output's columns."""
        decided, bar = self.champion.decide(probabilities), self.champion.review_bar
        confidence = probabilities[np.arange(len(decided)), decided]
        columns = [
            self._classes.take(decided),
            *probabilities.T,
            confidence,
            *([] if bar is None else [confidence < bar]),
        ]
        answers = pd.DataFrame(dict(enumerate(columns)), index, copy=False)
        answers.columns = self._output_names.view()  # making them anew would take longer than a small model does
        return answers

    @cached_property
    def _classes(self) -> ExtensionArray:
        return pd.array(self.champion.classes, dtype="str")

    @cached_property
    def _output_names(self) -> pd.Index:
        review = [] if self.champion.review_bar is None else ["review"]
        return pd.Index(["prediction", *(f"p_{label}" for label in self.champion.classes), "confidence", *review])

    @cached_property
    def _one_row(self) -> OneRow | None:
        return None if self.champion.reads_table else OneRow(self.schema, self._ranges)

    @cached_property
    def _summaries(self) -> dict[str, ColumnSummary]:
        return self.profile.columns if self.profile else {}

    @cached_property
    def _ranges(self) -> Ranges:
        measured = (name for name, own in self._summaries.items() if own.kind in ("number", "date") and own.quantiles)
        return {name: plausible_range(self._summaries[name]) for name in measured}
