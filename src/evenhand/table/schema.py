"""What training learned about the columns, and how it turns new rows into the same typed columns."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa

from evenhand.errors import UserError
from evenhand.findings import listed
from evenhand.reading.cells import from_pandas, tidy
from evenhand.reading.dates import order_votes, parse_dates
from evenhand.reading.names import distinct_names, match_names
from evenhand.reading.numbers import parse_numbers, percentages
from evenhand.settings import Section
from evenhand.table.label_values import LabelValues
from evenhand.table.spellings import known_spellings, respell


class Notation(Section):
    """How one column is written."""

    decimal: str = "."
    unit: str = ""
    fractions: bool = True  # 12% is 0.12, not 12
    day_first: bool | None = None  # None where the training file never showed an order
    dots_tell: bool = True  # that 01.02.2024 has the day first, unless the training file wrote it otherwise
    levels: tuple[str, ...] = ()  # of a category, commonest first

    def read(self, cells: pa.Array, kind: str, name: str) -> np.ndarray | pd.Series:
        if kind == "number":
            values = parse_numbers(cells, self.decimal, self.unit)
            values[percentages(cells)] /= 100 if self.fractions else 1
            return values
        if kind == "date":
            if self.day_first is None and order_votes(cells)["?"]:
                raise UserError(
                    f"The dates in {name!r} could have the day or the month first. "
                    "Write them as 2024-01-31, or train with data.day_first set."
                )
            return parse_dates(cells, bool(self.day_first), serials=True)
        text = tidy(cells)
        return as_strings(respell(text, known_spellings(text, self.levels)) if self.levels else text)


class Schema(Section):
    target: str
    classes: list[str]
    kinds: dict[str, str]
    notations: dict[str, Notation] = {}  # noqa: RUF012
    file_columns: tuple[str, ...] = ()  # all of the training file's, in order, to name those of a file with no header
    named: bool = True
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    label_values: LabelValues | None = None  # for a table whose labels were not just text

    @property
    def labels(self) -> np.ndarray:
        """Each class as the value that it came as."""
        return self.label_values.as_array() if self.label_values else np.array(self.classes, dtype=object)

    @property
    def inputs(self) -> list[str]:
        """The training table's columns but the label, in use or not."""
        return [name for name in self.file_columns if name != self.target]

    def notation(self, name: str) -> Notation:
        return self.notations.get(name) or Notation()

    def conform(self, raw: pd.DataFrame) -> pd.DataFrame:
        """The columns in use, typed as in training. Each cell is read without regard to the others."""
        places = self._places(raw)
        self.require(places)
        columns = {
            name: self.notation(name).read(from_pandas(raw.iloc[:, places[name]]), kind, name)
            for name, kind in self.kinds.items()
        }
        return pd.DataFrame(columns).set_axis(raw.index)

    def labels_of(self, raw: pd.DataFrame) -> pd.Series | None:
        """Each row's label, spelled as in training, or missing. None if the frame has no label column."""
        place = self._places(raw).get(self.target)
        if place is None:
            return None
        text = tidy(from_pandas(raw.iloc[:, place]))
        return as_strings(respell(text, known_spellings(text, self.classes))).set_axis(raw.index).rename(self.target)

    def require(self, present: Iterable[str], holder: str = "The table") -> None:
        found = set(present)
        if missing := [repr(name) for name in self.kinds if name not in found]:
            noun = "column" if len(missing) == 1 else "columns"
            raise UserError(
                f"{holder} lacks the {noun} {listed(missing, 20)}, which the model uses. Empty cells will do."
            )

    def _places(self, raw: pd.DataFrame) -> dict[str, int]:
        names = distinct_names(
            f"column_{name}" if not self.named and isinstance(name, int) else str(name) for name in raw
        )
        place = {name: position for position, name in enumerate(names)}
        matched = match_names([*self.kinds, self.target, *self.file_columns], names)
        return {name: place[spelling] for name, spelling in matched.items()}


def as_strings(text: pa.Array) -> pd.Series:
    return pd.Series(text, dtype="str")
