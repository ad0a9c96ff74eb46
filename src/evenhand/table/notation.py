"""How one column is written, and reading its cells that way."""

from contextlib import suppress
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.extensions import ExtensionArray

from evenhand.errors import UserError
from evenhand.reading.cells import tidy
from evenhand.reading.dates import DATE_TYPE, order_votes, parse_dates
from evenhand.reading.numbers import parse_numbers, percentages
from evenhand.settings import Section
from evenhand.table.spellings import known_spellings, respell

FEW_CELLS = 64  # up to here a loop in Python is quicker than setting up Arrow's kernels
TEXT = pd.StringDtype(na_value=np.nan)
# The least count of each unit since 1970 that can be meant as a date, and the microseconds in that unit.
EPOCH_UNITS = ((1e17, 1e-3), (1e14, 1), (1e10, 1e3), (1e8, 1e6))
DAY_NUMBER_OF_1970 = 25_569


class Notation(Section):
    decimal: str = "."
    unit: str = ""
    symbol: str = ""  # the per cent or currency sign that most training cells had
    fractions: bool = True  # 12% is 0.12, not 12
    day_first: bool | None = None  # None where the training file never showed an order
    dots_tell: bool = True  # that 01.02.2024 has the day first, unless the training file wrote it otherwise
    levels: tuple[str, ...] = ()  # of a category, commonest first
    strays: tuple[str, ...] | None = None  # words among the training numbers or dates. 0.1.0 did not note them

    @cached_property
    def known(self) -> frozenset[str]:
        return frozenset(self.levels)

    def read(self, cells: pa.Array, kind: str, name: str) -> np.ndarray:
        """Numbers or dates, as `kind` says."""
        if kind == "date":
            return self._dates(cells, name)
        values = parse_numbers(cells, self.decimal, self.unit)
        if self.fractions:
            values[percentages(cells)] /= 100
        return values

    def spelled(self, cells: pa.Array) -> pa.Array:
        """Categories as training spelled them, or tidied text."""
        if len(cells) <= FEW_CELLS and pa.types.is_string(cells.type) and self.known.issuperset(cells.to_pylist()):
            return cells
        text = tidy(cells)
        return respell(text, known_spellings(text, self.levels)) if self.levels else text

    def _dates(self, cells: pa.Array, name: str) -> np.ndarray:
        if pa.types.is_string(cells.type):
            with suppress(pa.ArrowInvalid):  # they are not all in ISO's form
                cells[:20].cast(pa.timestamp("us"))  # a cast that fails still visits every cell
                return cells.cast(pa.timestamp("us")).to_numpy(zero_copy_only=False)
        if self.day_first is None and order_votes(cells)["?"]:
            raise UserError(
                f"The dates in {name!r} could have the day or the month first. "
                "Write them as 2024-01-31, or train with data.day_first set."
            )
        moments = parse_dates(cells, bool(self.day_first))
        if (unread := np.isnat(moments)).any():
            moments = np.where(unread, _counted_dates(np.where(unread, parse_numbers(cells), np.nan)), moments)
        return moments


def _counted_dates(counts: np.ndarray) -> np.ndarray:
    """A spreadsheet's day numbers, or JSON's seconds, milliseconds or less since 1970. Their size tells which."""
    sizes = np.abs(counts[np.isfinite(counts)])
    typical = np.median(sizes) if len(sizes) else 0
    microseconds = counts * next((unit for least, unit in EPOCH_UNITS if typical >= least), np.nan)
    are_days = (counts >= 1e4) & (counts < 1e5) & (typical < 1e8)
    microseconds[are_days] = 1e6 * np.round((counts[are_days] - DAY_NUMBER_OF_1970) * 86_400)
    return np.where(np.abs(microseconds) < 1e16, microseconds.round(), np.nan).astype(DATE_TYPE)


def as_strings(text: pa.Array) -> pd.Series:
    return pd.Series(string_array(text), copy=False)


def string_array(text: pa.Array) -> ExtensionArray:
    return pd.arrays.ArrowStringArray(text.cast(pa.large_string()), dtype=TEXT)
