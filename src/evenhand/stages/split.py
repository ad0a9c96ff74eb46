"""Stratified test rows and folds. Every cell is scored on the same folds."""

from dataclasses import asdict

import numpy as np

from evenhand.data.findings import print_doubts
from evenhand.data.splitting import describe_split, split_findings, split_rows
from evenhand.data.table import Table
from evenhand.runtime.files import write_json
from evenhand.runtime.paths import Paths
from evenhand.runtime.stage_files.tables import read_table, write_split
from evenhand.settings import Execution, SplitStage


def run(settings: SplitStage, paths: Paths, execution: Execution) -> None:
    table = read_table(paths, features=False)
    split = split_rows(table, settings.split, settings.seed)
    findings = split_findings(table, split, settings.split)
    write_split(split, paths)
    summary = {
        "method": describe_split(table, split),
        "train_rows": len(split.train),
        "test_rows": len(split.test),
        "folds": settings.split.folds,
        "repeats": split.folds[-1].repeat + 1,
        "train_counts": _class_counts(table, split.train),
        "test_counts": _class_counts(table, split.test),
        "findings": [asdict(finding) for finding in findings],
    }
    write_json(paths.split / "split.json", summary)
    print_doubts(findings)


def _class_counts(table: Table, positions: np.ndarray) -> dict[str, int]:
    counts = np.bincount(table.labels[positions], minlength=len(table.classes))
    return dict(zip(table.classes, counts.tolist(), strict=True))
