"""The cells' results as files that programs read."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from evenhand.comparing.evaluation import Evaluation
from evenhand.comparing.grid import Cell, Grid
from evenhand.comparing.heldout import HeldOut
from evenhand.files import replacing, write_csv
from evenhand.table.table import Table

REPEATING = ["model", "remedy", "repeat", "fold", "truth", "predicted"]


def write_tables(table: Table, grid: Grid, evaluation: Evaluation, reports: Path) -> None:
    def predictions(cell: Cell) -> dict[str, pa.Array]:
        return {"predicted": _text(evaluation.decisions[cell.name], table.classes)}

    def scores(cell: Cell) -> dict[str, pa.Array]:
        by_class = np.ascontiguousarray(grid.scores[cell.pair].T, dtype=np.float32)
        return {f"p_{label}": pa.array(column) for label, column in zip(table.classes, by_class, strict=True)}

    write_csv(reports / "leaderboard.csv", evaluation.leaderboard)
    write_csv(reports / "per_class.csv", evaluation.per_class)
    _write_by_row(table, grid.scored, evaluation.held_out, predictions, reports / "predictions.parquet")
    _write_by_row(table, grid.scored, evaluation.held_out, scores, reports / "scores.parquet")


def _write_by_row(
    table: Table, cells: list[Cell], held_out: HeldOut, columns_of: Callable[[Cell], dict[str, pa.Array]], file: Path
) -> None:
    """A row for each cell and held-out row. One cell is in memory at a time."""

    def part(cell: Cell) -> pa.Table:
        columns = columns_of(cell)
        size = len(next(iter(columns.values())))
        names = {name: _text(np.zeros(size), [getattr(cell, name)]) for name in ("model", "remedy")}
        place = {"row": rows[:size], "repeat": held_out.repeat[:size], "fold": held_out.fold[:size]}
        return pa.table(names | place | {"truth": _text(held_out.truth[:size], table.classes)} | columns)

    rows = table.rows[held_out.positions]
    # Without Arrow's own schema in the file, readers see plain text columns.
    options = {"store_schema": False, "use_dictionary": REPEATING}
    options |= {"column_encoding": {"row": "DELTA_BINARY_PACKED"}, "write_statistics": False}
    with replacing(file) as draft, pq.ParquetWriter(draft, part(cells[0]).schema, **options) as writer:
        for cell in cells:
            writer.write_table(part(cell))


def _text(codes: np.ndarray, names: list[str]) -> pa.Array:
    return pa.DictionaryArray.from_arrays(codes.astype(np.int32), names)
