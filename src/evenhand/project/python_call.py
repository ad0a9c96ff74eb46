"""A comparison asked for from Python: of a table in memory or a file, with settings as keywords."""

import os
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evenhand.champion.predictor import Predictor
from evenhand.comparison import Comparison, run_comparison
from evenhand.errors import UserError
from evenhand.guest import leaving_no_trace
from evenhand.project.configuration.keywords import request_from_keywords
from evenhand.project.location import Project
from evenhand.reading.frames import as_frame
from evenhand.settings import Execution
from evenhand.table.preparation import Frames

IN_MEMORY = {"path": "table", "test_path": "test table"}  # what messages and reports call a frame


@dataclass(frozen=True)
class Call:
    comparison: Comparison
    predictor: Predictor
    execution: Execution


def call_comparison(table: Any, target: Any, keywords: dict[str, Any], progress: bool) -> Call:
    """`target` names the label column, or holds the labels."""
    data = dict(keywords.get("data") or {})
    if target is not None and np.ndim(target):
        table, target = _with_labels(as_frame(table), target)
    tables = {"path": table, "test_path": data.get("test_path")}
    frames = {key: as_frame(given) for key, given in tables.items() if not _is_path(given)}
    data |= tables | {key: IN_MEMORY[key] for key in frames} | ({} if target is None else {"target": target})
    with leaving_no_trace():
        request = request_from_keywords(Project.around(Path.cwd()), keywords | {"data": data}, progress)
    for note in request.notes:
        warnings.warn(note, stacklevel=3)
    with leaving_no_trace():
        in_memory = Frames(frames.get("path"), frames.get("test_path"))
        return Call(*run_comparison(request.settings, request.execution, in_memory), request.execution)


def _is_path(table: Any) -> bool:
    return table is None or isinstance(table, str | os.PathLike)


def _with_labels(features: pd.DataFrame, labels: Any) -> tuple[pd.DataFrame, str]:
    """Rows are paired by position, as in scikit-learn, whatever their indexes say."""
    if np.shape(labels) != (len(features),):
        raise UserError(f"There are {len(features):,} rows, but the labels have the shape {np.shape(labels)}.")
    name = labels.name if isinstance(getattr(labels, "name", None), str) and labels.name.strip() else "label"
    while name in features.columns:
        name += "_"
    values = labels.array if isinstance(labels, pd.Series) else pd.Series(labels).array
    return features.assign(**{name: values}), name
