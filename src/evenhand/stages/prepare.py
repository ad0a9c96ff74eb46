"""The user's file becomes one typed table, with findings about the data."""

from dataclasses import asdict
from pathlib import Path

from evenhand.data.findings import counted
from evenhand.data.preparation import prepare
from evenhand.runtime.paths import Paths
from evenhand.runtime.tables import write_schema, write_summary, write_table
from evenhand.settings import DataSettings, Execution


def run(settings: DataSettings, paths: Paths, execution: Execution) -> None:
    import hashlib

    import numpy as np

    prepared = prepare(settings)
    table, file = prepared.table, Path(settings.path)
    write_table(table, paths)
    write_schema(prepared.schema, paths)
    summary = {
        "name": file.name.split(".")[0],
        "target": prepared.schema.target,
        "digest": hashlib.sha256(file.read_bytes()).hexdigest(),
        "rows": len(table.labels),
        "classes": dict(zip(table.classes, np.bincount(table.labels).tolist(), strict=True)),
        "columns": prepared.columns,
        "findings": [asdict(finding) for finding in prepared.findings],
    }
    write_summary(summary, paths.prepared / "data.json")
    print(f"Read {file.name}: {counted(len(table.labels), 'row')}.")
