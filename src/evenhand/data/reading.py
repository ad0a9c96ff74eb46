"""One reader for training and prediction."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from evenhand.data.schema import Schema


def read_batches(path: Path, schema: Schema, sheet: str | None = None) -> Iterator[pd.DataFrame]:
    yield from pd.read_csv(path, dtype="str", keep_default_na=False, chunksize=50_000)
