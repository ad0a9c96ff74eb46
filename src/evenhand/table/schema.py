"""What training learned about the columns, and how it turns new rows into the same typed columns."""

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from evenhand.errors import UserError
from evenhand.findings import listed
from evenhand.reading.cells import from_pandas, plain
from evenhand.reading.names import distinct_names, match_names
from evenhand.settings import Section
from evenhand.table.label_values import LabelValues
from evenhand.table.notation import Notation, as_strings
from evenhand.table.vectors import part_names, split_vectors

Cells = dict[str, pa.Array]
Written: TypeAlias = pa.Table | pd.DataFrame  # new rows, as a file or a caller gives them
PLAIN = Notation()


class Schema(Section):
    target: str
    classes: list[str]
    kinds: dict[str, str]
    notations: dict[str, Notation] = {}  # noqa: RUF012
    vectors: dict[str, int] = {}  # noqa: RUF012  # columns such as `(39.1, -77.1)`, by length. `kinds` has their parts
    file_columns: tuple[str, ...] = ()  # all of the training file's, in order, to name those of a file with no header
    named: bool = True
    headings: tuple[str, ...] = ()  # the cells of the training file's further header rows
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    reader: int = 1  # as `reading.source.READER` was at training
    label_values: LabelValues | None = None  # for a table whose labels were not just text

    @property
    def labels(self) -> np.ndarray:
        """Each class as the value that it came as."""
        return self.label_values.as_array() if self.label_values else np.array(self.classes, dtype=object)

    @property
    def inputs(self) -> list[str]:
        """The training table's columns but the label, in use or not."""
        return [name for name in self.file_columns if name != self.target]

    @property
    def needed(self) -> list[str]:
        """The columns that new rows must have."""
        whole = {part: name for name, length in self.vectors.items() for part in part_names(name, length)}
        return list(dict.fromkeys(whole.get(name, name) for name in self.kinds))

    def notation(self, name: str) -> Notation:
        return self.notations.get(name, PLAIN)

    def names_by_position(self, width: int) -> list[str] | None:
        """For a table that has no names of its own."""
        return next(
            (order for order in (list(self.file_columns), self.inputs, self.needed) if len(order) == width), None
        )

    def cells_of(self, rows: Written) -> Cells:
        """The columns in use, as they were written."""
        places = self.places(rows)
        self.require(places)
        columns = rows.columns if isinstance(rows, pa.Table) else [column for _, column in rows.items()]
        return split_vectors({name: _cells(columns[places[name]]) for name in self.needed}, self.vectors)

    def labels_of(self, rows: Written) -> pd.Series | None:
        """Each row's label, spelled as in training, or missing. None if there is no label column."""
        place = self.places(rows).get(self.target)
        if place is None:
            return None
        cells = _cells(rows[place] if isinstance(rows, pa.Table) else rows.iloc[:, place])
        return as_strings(Notation(levels=tuple(self.classes)).spelled(cells)).rename(self.target)

    def require(self, present: Iterable[str], holder: str = "The table") -> None:
        found = set(present)
        if missing := [repr(name) for name in self.needed if name not in found]:
            noun = "column" if len(missing) == 1 else "columns"
            raise UserError(
                f"{holder} lacks the {noun} {listed(missing, 20)}, which the model uses. Empty cells will do."
            )

    def places(self, rows: Written) -> dict[str, int]:
        """Where each of the training table's columns is, of those that are there."""
        names = rows.column_names if isinstance(rows, pa.Table) else distinct_names(map(str, rows.columns.tolist()))
        if names == [str(position) for position in range(len(names))] and not set(names) >= set(self.needed):
            names = self.names_by_position(len(names)) or names
        if not self.named:
            names = [f"column_{name}" if name.isdecimal() else name for name in names]
        place = {name: position for position, name in enumerate(names)}
        matched = match_names([*self.needed, self.target, *self.file_columns], names)
        return {name: place[spelling] for name, spelling in matched.items()}


def _cells(column: pa.ChunkedArray | pd.Series) -> pa.Array:
    return from_pandas(column) if isinstance(column, pd.Series) else plain(column)
