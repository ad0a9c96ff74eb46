"""The prepared table, its schema and its split, on disk."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from evenhand.data.schema import Schema
from evenhand.data.table import Fold, Split, Table
from evenhand.runtime.files import write_json
from evenhand.runtime.paths import Paths

ROW_FACTS = ("labels", "rows", "groups", "times", "given_test")


def write_schema(schema: Schema, paths: Paths) -> None:
    write_json(paths.prepared / "schema.json", schema.model_dump(mode="json"))


def read_schema(paths: Paths) -> Schema:
    return Schema.model_validate_json((paths.prepared / "schema.json").read_bytes())


def write_table(table: Table, paths: Paths) -> None:
    """Features have a file of their own, so that no name of the user's can clash with one of ours."""
    paths.prepared.mkdir(parents=True, exist_ok=True)
    features = pa.table({name: pa.array(column, from_pandas=True) for name, column in table.features.items()})
    strings = [name for name, kind in table.kinds.items() if kind == "category"]
    # Parquet's dictionaries cost measurements much time and save them little space.
    pq.write_table(features, paths.prepared / "features.parquet", use_dictionary=strings, write_statistics=False)
    facts = {name: values for name in ROW_FACTS if (values := getattr(table, name)) is not None}
    pq.write_table(pa.table(facts), paths.prepared / "rows.parquet")


def read_table(paths: Paths, features: bool = True) -> Table:
    """With `features=False` the frame has no columns, which is all that splitting and scoring need."""
    schema = read_schema(paths)
    stored = _read_parquet(paths.prepared / "rows.parquet")
    facts: dict[str, Any] = dict.fromkeys(ROW_FACTS)
    facts.update({name: stored[name].to_numpy().copy() for name in stored.column_names})
    frame = _read_parquet(paths.prepared / "features.parquet", None if features else []).to_pandas()
    return Table(features=frame, kinds=dict(schema.kinds), classes=list(schema.classes), **facts)


def write_split(split: Split, paths: Paths) -> None:
    """A column for each fold and a row for each position: 1 where it is fitted on, 2 where it is scored."""
    paths.split.mkdir(parents=True, exist_ok=True)
    size = int(np.concatenate([split.train, split.test]).max()) + 1
    sides = {"test": (split.train, split.test)} | {f"{f.repeat}-{f.number}": (f.fit, f.scored) for f in split.folds}
    roles = {name: np.zeros(size, np.int8) for name in sides}
    for name, (fit, scored) in sides.items():
        roles[name][fit], roles[name][scored] = 1, 2
    pq.write_table(pa.table(roles), paths.split / "split.parquet")


def read_split(paths: Paths) -> Split:
    roles = _read_parquet(paths.split / "split.parquet")
    sides = {name: [np.flatnonzero(roles[name].to_numpy() == role) for role in (1, 2)] for name in roles.column_names}
    train, test = sides.pop("test")
    folds = []
    for name, (fit, scored) in sides.items():
        repeat, number = name.split("-")
        folds.append(Fold(int(repeat), int(number), fit, scored))
    return Split(train, test, folds)


def _read_parquet(path: Path, columns: list[str] | None = None) -> pa.Table:
    with pq.ParquetFile(path) as file:  # `pq.read_table` would import the slow-loading dataset module
        return file.read(columns)
