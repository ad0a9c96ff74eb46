"""Stratified test rows and folds. Every cell is scored on the same folds."""

import numpy as np

from evenhand.data.splitting import split_rows
from evenhand.runtime.paths import Paths
from evenhand.runtime.tables import read_table, write_split, write_summary
from evenhand.settings import Execution, SplitStage


def run(settings: SplitStage, paths: Paths, execution: Execution) -> None:
    table = read_table(paths, features=False)
    split = split_rows(table, settings.split, settings.seed)
    write_split(split, paths)
    counts = [
        dict(zip(table.classes, np.bincount(table.labels[p], minlength=len(table.classes)).tolist()))
        for p in (split.train, split.test)
    ]
    summary = {
        "method": "Stratified.",
        "train_rows": len(split.train),
        "test_rows": len(split.test),
        "folds": settings.split.folds,
        "repeats": settings.split.repeats,
        "train_counts": counts[0],
        "test_counts": counts[1],
        "findings": [],
    }
    write_summary(summary, paths.split / "split.json")
