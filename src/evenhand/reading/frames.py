"""A table that is already in memory. Its columns' own types are believed."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from evenhand.errors import UserError
from evenhand.reading.cells import from_pandas
from evenhand.reading.names import distinct_names
from evenhand.reading.source import Source


def as_frame(table: Any) -> pd.DataFrame:
    """From pandas, Polars, Arrow, NumPy or lists of rows."""
    if isinstance(table, pd.DataFrame):
        return table
    if has_column_names(table):
        return pa.table(table).to_pandas(integer_object_nulls=True)
    if np.ndim(table) != 2:
        raise UserError(f"A table needs rows and columns, such as a DataFrame's, but this is a {type(table).__name__}.")
    return pd.DataFrame(table)


def has_column_names(table: Any) -> bool:
    return hasattr(table, "__arrow_c_stream__") and hasattr(table, "columns")


def open_frame(frame: pd.DataFrame) -> Source:
    names = distinct_names(map(str, frame.columns))
    columns = {name: column for name, (_, column) in zip(names, frame.items(), strict=True)}
    table = pa.table({name: from_pandas(column) for name, column in columns.items()})
    return Source(
        names,
        lambda: iter([table]),
        categorical=frozenset(name for name, column in columns.items() if column.dtype == "category"),
        strings=frozenset(name for name, column in columns.items() if pd.api.types.infer_dtype(column) == "string"),
    )
