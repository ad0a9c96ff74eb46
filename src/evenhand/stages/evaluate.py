"""Score and compare the cells from their stored out-of-fold scores. Nothing is fitted."""

from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from evenhand.data.table import Table
from evenhand.learning.cells import Cell
from evenhand.learning.heldout import HeldOut
from evenhand.learning.leaderboard import Scored, Scorer, leaderboard, per_class, remedy_effects
from evenhand.runtime.engines.parallel import in_parallel
from evenhand.runtime.files import replacing, write_csv, write_json
from evenhand.runtime.paths import Paths
from evenhand.runtime.stage_files.results import read_grid, read_scores, write_decisions
from evenhand.runtime.stage_files.tables import read_split, read_table
from evenhand.scoring.objective import Objective
from evenhand.settings import EvaluateStage, Execution


def run(settings: EvaluateStage, paths: Paths, execution: Execution) -> None:
    table, grid = read_table(paths, features=False), read_grid(paths)
    held_out, objective = HeldOut.of(table, read_split(paths)), Objective.of(settings.goal, table.classes)
    scorer, cells = Scorer(held_out, objective, settings.seed), [cell for cell in grid.cells if cell.status == "ok"]
    scored = in_parallel(partial(_score, paths=paths), scorer, cells, execution)
    for entry in scored:
        write_decisions(entry.cell, entry.predicted, paths)
    write_json(paths.evaluation / "confusions.json", {entry.cell.name: entry.confusion for entry in scored})
    write_json(paths.evaluation / "effects.json", remedy_effects(scored, objective))
    write_csv(paths.reports / "leaderboard.csv", leaderboard(grid.cells, scored, objective))
    write_csv(paths.reports / "per_class.csv", per_class(scored, table.classes, objective.beta))
    _write_predictions(scored, held_out, table, paths.reports / "predictions.parquet")


def _score(scorer: Scorer, cell: Cell, paths: Paths) -> Scored:
    return scorer.score(cell, read_scores(cell, paths))


def _write_predictions(scored: list[Scored], held_out: HeldOut, table: Table, file: Path) -> None:
    def text(codes: np.ndarray, names: list[str]) -> pa.Array:
        return pa.DictionaryArray.from_arrays(codes.astype(np.int32), names)

    def part(entry: Scored) -> pa.Table:
        size = len(entry.predicted)
        cell = {name: text(np.zeros(size), [getattr(entry.cell, name)]) for name in ("model", "remedy")}
        place = {"row": rows[:size], "repeat": held_out.repeat[:size], "fold": held_out.fold[:size]}
        labels = {
            "truth": text(held_out.truth[:size], table.classes),
            "predicted": text(entry.predicted, table.classes),
        }
        return pa.table(cell | place | labels)

    rows = table.rows[held_out.positions]
    # Without Arrow's own schema in the file, readers see plain text columns.
    options = {"store_schema": False, "use_dictionary": ["model", "remedy", "repeat", "fold", "truth", "predicted"]}
    options |= {"column_encoding": {"row": "DELTA_BINARY_PACKED"}, "write_statistics": False}
    with replacing(file) as partial_file, pq.ParquetWriter(partial_file, part(scored[0]).schema, **options) as writer:
        for entry in scored:
            writer.write_table(part(entry))
