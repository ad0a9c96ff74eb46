"""A server is mostly asked about one ordinary row. Reading that cell by cell is many times quicker than by column."""

import re
from collections.abc import Callable
from functools import partial
from math import nan
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from evenhand.reading.cells import spell
from evenhand.table.departures import Ranges
from evenhand.table.notation import Notation
from evenhand.table.schema import Schema

PLAIN_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d:\d\d(\.\d{1,6})?)?")
ANY_SIZE = (-1e30, 1e30)
Range = tuple[float, float]


class OneRow:
    """Reads only what an `Intake` would read the same way, and would have nothing to say about."""

    def __init__(self, schema: Schema, ranges: Ranges) -> None:
        self.schema = schema
        self.readers = {
            name: partial(READERS[kind], schema.notation(name), ranges.get(name, ANY_SIZE))
            for name, kind in schema.kinds.items()
        }
        self.last: tuple[list[Any], dict[str, int]] = [], {}  # a header, and its columns' places

    def read(self, raw: pd.DataFrame) -> dict[str, Any] | None:
        """The typed value of each column in use, or None unless this is one ordinary row."""
        if len(raw) != 1:
            return None
        header, places = self.last
        if header != raw.columns.tolist():
            _, places = self.last = raw.columns.tolist(), self.schema.places(raw)
        cells = raw.iloc[0].tolist()
        try:
            return {name: read(cells[places[name]]) for name, read in self.readers.items()}
        except (KeyError, ValueError):
            return None


def _number(notation: Notation, plausible: Range, cell: Any) -> float:
    if not (text := spell(cell)):
        return nan
    if not PLAIN_NUMBER.fullmatch(text) or (isinstance(cell, str) and "." in text and notation.decimal != "."):
        raise ValueError("it needs cleaning")
    value = _within(plausible, float(text))
    if len(text) > 10 and "." in text and value == float(np.float32(value)):
        raise ValueError("it may be a float32, which is read as it prints")
    return value + 0.0  # adding zero turns -0.0 into 0.0


def _date(notation: Notation, plausible: Range, cell: Any) -> pd.Timestamp:
    if not (text := spell(cell)):
        return pd.NaT
    if not ISO_DATE.fullmatch(text):
        raise ValueError("it needs cleaning")
    moment = np.datetime64(text, "us")
    _within(plausible, (moment - np.datetime64(0, "D")) / np.timedelta64(1, "D"))
    return pd.Timestamp(moment)


def _category(notation: Notation, plausible: Range, cell: Any) -> str | None:
    text = spell(cell) or None
    if text and text not in notation.known:
        raise ValueError("it is new, or spelled otherwise")
    return text


def _text(notation: Notation, plausible: Range, cell: Any) -> str | None:
    return notation.spelled(pa.array([spell(cell)], pa.string()))[0].as_py()


def _within(plausible: Range, value: float) -> float:
    if not plausible[0] <= value <= plausible[1]:
        raise ValueError("it is far from the training rows")
    return value


READERS: dict[str, Callable[..., Any]] = {"number": _number, "date": _date, "category": _category, "text": _text}
