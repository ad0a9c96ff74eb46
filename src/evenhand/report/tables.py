"""The cells' results as files that programs read."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from evenhand.comparing.evaluation import Evaluation
from evenhand.comparing.grid import Cell, Grid
from evenhand.files import replacing, write_csv
from evenhand.table.table import Table


def write_tables(table: Table, grid: Grid, evaluation: Evaluation, reports: Path) -> None:
    write_csv(reports / "leaderboard.csv", evaluation.leaderboard)
    write_csv(reports / "per_class.csv", evaluation.per_class)
    _write_predictions(table, grid.scored, evaluation, reports / "predictions.parquet")


def _write_predictions(table: Table, cells: list[Cell], evaluation: Evaluation, file: Path) -> None:
    def text(codes: np.ndarray, names: list[str]) -> pa.Array:
        return pa.DictionaryArray.from_arrays(codes.astype(np.int32), names)

    def part(cell: Cell) -> pa.Table:
        predicted = evaluation.decisions[cell.name]
        size = len(predicted)
        names = {name: text(np.zeros(size), [getattr(cell, name)]) for name in ("model", "remedy")}
        place = {"row": rows[:size], "repeat": held_out.repeat[:size], "fold": held_out.fold[:size]}
        labels = {"truth": text(held_out.truth[:size], table.classes), "predicted": text(predicted, table.classes)}
        return pa.table(names | place | labels)

    held_out = evaluation.held_out
    rows = table.rows[held_out.positions]
    # Without Arrow's own schema in the file, readers see plain text columns.
    options = {"store_schema": False, "use_dictionary": ["model", "remedy", "repeat", "fold", "truth", "predicted"]}
    options |= {"column_encoding": {"row": "DELTA_BINARY_PACKED"}, "write_statistics": False}
    with replacing(file) as draft, pq.ParquetWriter(draft, part(cells[0]).schema, **options) as writer:
        for cell in cells:
            writer.write_table(part(cell))
