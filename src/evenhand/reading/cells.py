"""Cells as text, whichever format or program they came from."""

import json
import re
import unicodedata
from contextlib import suppress
from datetime import datetime, time, timedelta
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evenhand.errors import UserError

BLANKS = ["", "?", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"]
# These mean "missing" only among numbers and dates: `None` and `NA` are good names for a category.
NO_VALUE = frozenset(
    ["na", "n/a", "n.a.", "nan", "nat", "null", "<null>", "<na>", "\\n", "none", "nil", "missing", "unknown"]
    + ["-", "--", ".", "\N{EN DASH}", "\N{EM DASH}"]
    + [blank.lower() for blank in BLANKS]
)
TEXT_TYPES = (pa.string(), pa.large_string(), pa.string_view())
OTHER_TEXT_TYPES = frozenset([*TEXT_TYPES[1:], pa.null()])
NO_VALUE_CELLS = pa.array(sorted(NO_VALUE))
WHOLE_NUMBER = re.compile(r"(-?\d+)[.,]0+")
NO_TEXT = pa.scalar(None, pa.string())


def spell(value: Any) -> str | None:
    """One value as text. A whole number loses its `.0`, because spreadsheets and pandas add that unasked."""
    if isinstance(value, str):
        return value
    if isinstance(value, float | np.floating):
        return None if value != value else str(value).removesuffix(".0")
    if value is None or value is pd.NA or value is pd.NaT:
        return None
    if isinstance(value, datetime) and value.time() == time():
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, timedelta):
        return spell(value.total_seconds())
    if isinstance(value, bytes):
        return value.decode("utf-8", "backslashreplace")
    if isinstance(value, list | dict | np.ndarray):
        return json.dumps(value.tolist() if isinstance(value, np.ndarray) else value, ensure_ascii=False, default=str)
    return str(value)


def from_pandas(column: pd.Series) -> pa.Array:
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        return from_pandas(column.cat.categories.to_series()).take(pa.array(codes, mask=codes < 0))
    if isinstance(column.dtype, pd.SparseDtype):
        return from_pandas(column.sparse.to_dense())
    if column.dtype.kind == "c":
        raise UserError(f"{column.name!r} holds complex numbers. Give their real and imaginary parts a column each.")
    if column.dtype.kind == "O" and pd.api.types.infer_dtype(column) not in ("string", "floating"):
        if set(map(type, column.dropna())) in ({list}, {np.ndarray}):
            with suppress(pa.ArrowException):  # lists of mixed things are text
                return pa.array(column, from_pandas=True)
        return pa.array([spell(value) for value in column], pa.string())
    return plain(pa.array(column, from_pandas=True))


def plain(cells: pa.Array | pa.ChunkedArray) -> pa.Array:
    """One contiguous array, with one type for all text."""
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()
    if pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    return cells.cast(pa.string()) if cells.type in OTHER_TEXT_TYPES else cells


def is_numeric(cells: pa.Array) -> bool:
    return bool(pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type) or pa.types.is_decimal(cells.type))


def is_number_list(cells: pa.Array) -> bool:
    return hasattr(cells.type, "value_field") and is_numeric(cells.values)


def is_dated(cells: pa.Array) -> bool:
    return bool(pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type))


def as_text(cells: pa.Array) -> pa.Array:
    if pa.types.is_string(cells.type):
        return cells
    if pa.types.is_boolean(cells.type):
        return pc.if_else(cells, "True", "False")
    if pa.types.is_integer(cells.type):
        return cells.cast(pa.string())
    values = cells.to_numpy(zero_copy_only=False) if pa.types.is_floating(cells.type) else cells.to_pylist()
    return pa.array([spell(value) for value in values], pa.string())


def tidy(cells: pa.Array) -> pa.Array:
    """Text without its surrounding spaces, with one spelling for each accent, and null where it is blank."""
    text = _normalised(cells, "NFC")
    return only(text, pc.invert(pc.is_in(text, pa.array(BLANKS))))


def values_of(cells: pa.Array) -> pa.Array:
    """The text of a column of numbers or dates, null wherever it says that there is no value."""
    text = _normalised(cells, "NFKC")  # full-width digits become ordinary ones
    return only(text, pc.invert(pc.is_in(pc.ascii_lower(text), NO_VALUE_CELLS)))


def _normalised(cells: pa.Array, form: Literal["NFC", "NFKC"]) -> pa.Array:
    """Trimmed, with ordinary spaces. Before version 26, Arrow's own function leaves accents and Hangul in pieces."""
    text = as_text(cells)
    if pc.all(pc.string_is_ascii(text)).as_py() is False:
        distinct = text.dictionary_encode()
        composed = [unicodedata.normalize(form, value) for value in distinct.dictionary.to_pylist()]
        text = pc.replace_substring(pa.array(composed, pa.string()), "\xa0", " ").take(distinct.indices)
    return pc.utf8_trim_whitespace(text)


def only(text: pa.Array, wanted: pa.Array) -> pa.Array:
    return pc.if_else(wanted, text, NO_TEXT)


def matches(text: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(text, pattern).fill_null(False).to_numpy(zero_copy_only=False)


def holds(cells: pa.Array, characters: bytes) -> bool:
    """A quick look at the bytes of text. It can be true of a cell that was since made null, but misses nothing."""
    data = cells.buffers()[2] if pa.types.is_string(cells.type) else None
    content = b"" if data is None else data.to_pybytes()
    return len(content.translate(None, characters)) < len(content)


def spread(cells: pa.Array, most: int = 1000) -> pa.Array:
    """Filled cells from all over the column."""
    filled = cells.drop_null() if cells.null_count else cells
    return filled if len(filled) <= most else filled.take(np.linspace(0, len(filled) - 1, most).astype(int))


def fold(text: str) -> str:
    """What is left of a name when letter case, character width, spacing and a final `.` or `.0` are ignored."""
    folded = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    whole = WHOLE_NUMBER.fullmatch(folded)
    return whole[1] if whole else folded.removesuffix(".") or folded
