"""The one way by which new rows become typed columns, from a file, a frame or a request."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.extensions import ExtensionArray

from evenhand.errors import UserError
from evenhand.findings import Finding
from evenhand.reading.source import batch_rows
from evenhand.table.departures import Ranges, as_written, shows_no_sign
from evenhand.table.losses import Losses
from evenhand.table.notation import string_array
from evenhand.table.schema import Cells, Schema, Written
from evenhand.table.table import as_features

MOST_NAMED = 8


@dataclass(frozen=True)
class NewRows:
    batches: Callable[[], Iterator[Written]]  # each call starts from the first row
    decimal: str | None = None  # that of the format's own numbers
    findings: Sequence[Finding] = ()  # complete once the batches have been read

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "NewRows":
        step = batch_rows(frame.shape[1])
        batches = [frame] if len(frame) <= step else [frame[at : at + step] for at in range(0, len(frame), step)]
        return cls(lambda: iter(batches))


@dataclass(frozen=True)
class Batch:
    written: Written
    columns: dict[str, np.ndarray | ExtensionArray]  # those in use, typed as in training

    @cached_property
    def features(self) -> pd.DataFrame:
        return as_features(self.columns)

    @cached_property
    def raw(self) -> pd.DataFrame:
        return self.written.to_pandas(integer_object_nulls=True) if isinstance(self.written, pa.Table) else self.written


class Intake:
    """Reads one set of rows. Its columns are judged on all of them, so the size of a batch decides nothing."""

    def __init__(self, schema: Schema, ranges: Ranges | None = None) -> None:
        self.schema, self.ranges = schema, ranges or {}
        self.losses = {name: Losses(name, kind, schema.notation(name)) for name, kind in schema.kinds.items()}

    def read(self, rows: NewRows) -> Iterator[Batch]:
        batches = ((raw, self.schema.cells_of(raw)) for raw in rows.batches())
        head, schema = list(islice(batches, 2)), self.schema
        if len(head) > 1:
            schema = as_written(schema, map(schema.cells_of, rows.batches()), self.ranges, rows.decimal)
        elif head and (rows.decimal or not shows_no_sign(schema, head[0][1])):
            schema = as_written(schema, [head[0][1]], self.ranges, rows.decimal)
        for raw, cells in chain(head, batches):
            yield Batch(raw, {name: self._typed(schema, cells, name) for name in schema.kinds})

    def _typed(self, schema: Schema, cells: Cells, name: str) -> np.ndarray | ExtensionArray:
        notation, kind = schema.notation(name), schema.kinds[name]
        if kind in ("number", "date"):
            values = notation.read(cells[name], kind, name)
            self.losses[name].add_measured(cells[name], values)
            return values
        text = notation.spelled(cells[name])
        self.losses[name].add_spelled(text)
        return string_array(text)

    @property
    def ruined(self) -> dict[str, str]:
        """For each column that cannot be used, a message. Ask once every batch has been read."""
        return {name: ruin for name, losses in self.losses.items() if (ruin := losses.ruin)}

    def refuse_ruined(self) -> None:
        if ruins := list(self.ruined.values()):
            more = [f"{len(ruins) - MOST_NAMED:,} more columns are as bad."] if len(ruins) > MOST_NAMED else []
            raise UserError("\n".join([*ruins[:MOST_NAMED], *more]))
