"""Writes predictions batch by batch, as CSV or Parquet."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow.csv import CSVWriter
from pyarrow.parquet import ParquetWriter

from evenhand.files import escape_formulas, replacing

SUFFIXES = (".csv", ".parquet")


def write_predictions(path: Path, batches: Iterable[pd.DataFrame]) -> int:
    """Returns the number of rows. There must be at least one batch."""
    as_csv = path.suffix.lower() == ".csv"
    frames = map(escape_formulas, batches) if as_csv else iter(batches)
    first = next(frames)
    schema = pa.Schema.from_pandas(first, preserve_index=False).remove_metadata()
    rows = 0
    with (
        replacing(path) as draft,
        CSVWriter(draft, schema) if as_csv else ParquetWriter(draft, schema, use_dictionary=False) as writer,
        ThreadPoolExecutor(1) as background,  # formats one batch while the next is predicted
    ):
        writing = background.submit(lambda: None)
        for frame in chain([first], frames):
            table = pa.Table.from_pandas(frame, schema, preserve_index=False, nthreads=1)
            writing.result()
            writing = background.submit(writer.write_table, table)
            rows += len(frame)
        writing.result()
    return rows
