"""What training and evaluation leave for later stages."""

from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import yaml

from evenhand.learning.cells import Cell
from evenhand.learning.choice import Candidate
from evenhand.learning.verdict import Predictions
from evenhand.runtime.files import read_json, write_json, write_text
from evenhand.runtime.paths import Paths
from evenhand.runtime.stage_files.folds import load_array
from evenhand.settings import ModelSpec


@dataclass(frozen=True)
class Grid:
    classes: list[str]
    cells: list[Cell]
    specs: dict[str, ModelSpec]  # as the final fits used them, tuning trials too


def write_grid(grid: Grid, paths: Paths) -> None:
    specs = {name: spec.model_dump() for name, spec in grid.specs.items()}
    write_json(paths.scores / "cells.json", {"classes": grid.classes, "cells": [asdict(cell) for cell in grid.cells]})
    # The champion is rebuilt from these, and JSON would spoil a parameter that is infinite or has numbers as keys.
    write_text(paths.scores / "models.yaml", yaml.safe_dump(specs, sort_keys=False))


def read_grid(paths: Paths) -> Grid:
    stored = read_json(paths.scores / "cells.json")
    models = yaml.safe_load((paths.scores / "models.yaml").read_bytes())
    specs = {name: ModelSpec.model_validate(spec) for name, spec in models.items()}
    return Grid(stored["classes"], [Cell(**cell) for cell in stored["cells"]], specs)


def write_scores(cell: Cell, scores: np.ndarray, paths: Paths) -> None:
    _save(_scores_file(cell, paths), scores)


def read_scores(cell: Cell, paths: Paths) -> np.ndarray:
    """A row for each held-out row, in `HeldOut`'s order; only the first fold's if the cell lost a race."""
    return load_array(_scores_file(cell, paths))


def write_decisions(cell: Cell, predicted: np.ndarray, paths: Paths) -> None:
    _save(_decisions_file(cell, paths), predicted)


def read_candidate(cell: Cell, paths: Paths) -> Candidate:
    return Candidate(cell, read_scores(cell, paths), load_array(_decisions_file(cell, paths)))


def _scores_file(cell: Cell, paths: Paths) -> Path:
    return paths.scores / f"{cell.model}+{cell.sample}.npy"


def _decisions_file(cell: Cell, paths: Paths) -> Path:
    return paths.evaluation / "decisions" / f"{cell.name}.npy"


def _save(file: Path, array: np.ndarray) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    np.save(file, array)


def write_expected(predictions: Predictions, file_rows: np.ndarray, paths: Paths) -> None:
    """The champion's predictions for rows that took no part in choosing it."""
    arrays = {
        "row": file_rows[predictions.positions],
        "truth": predictions.truth,
        "predicted": predictions.predicted,
        "probabilities": predictions.probabilities.astype(np.float32),
    }
    for name, array in arrays.items():
        _save(paths.verdict / f"{name}.npy", array)
