"""The user's file becomes one typed table, with findings about the data."""

import hashlib
import re
from dataclasses import asdict
from pathlib import Path

import numpy as np

from evenhand.data.findings import counted, listed, print_doubts
from evenhand.data.preparation import Prepared, prepare
from evenhand.runtime.files import write_json
from evenhand.runtime.paths import Paths
from evenhand.runtime.stage_files.tables import write_schema, write_table
from evenhand.settings import DataSettings, Execution


def run(settings: DataSettings, paths: Paths, execution: Execution) -> None:
    prepared = prepare(settings)
    table, file = prepared.table, Path(settings.path).name
    write_table(table, paths)
    write_schema(prepared.schema, paths)
    summary = {
        "name": re.sub(
            r"(?<=.)(\.[A-Za-z][A-Za-z0-9]{0,6})?(\.(gz|bz2|xz|zst|zip))?$", "", file, count=1, flags=re.IGNORECASE
        ),
        "target": prepared.schema.target,
        "digest": _digest(settings),
        "rows": len(table.labels),
        "classes": dict(zip(table.classes, np.bincount(table.labels).tolist(), strict=True)),
        "columns": prepared.columns,
        "findings": [asdict(finding) for finding in prepared.findings],
    }
    write_json(paths.prepared / "data.json", summary)
    print(_what_was_read(prepared, file, settings))
    print_doubts(prepared.findings)


def _digest(settings: DataSettings) -> str:
    """The SHA-256 of the data file, followed by the test file if there is one."""
    digest = hashlib.sha256()
    for path in filter(None, (settings.path, settings.test_path)):
        with Path(path).expanduser().open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()


def _what_was_read(prepared: Prepared, file: str, settings: DataSettings) -> str:
    table, target = prepared.table, prepared.schema.target
    dropped = [name for name, kind in prepared.columns.items() if kind == "dropped"]
    features = counted(len(table.kinds), "feature") + (f" (left out: {listed(dropped)})" if dropped else "")
    line = f"Read {file}: {counted(len(table.labels), 'row')}, {features}, {len(table.classes):,} classes of {target!r}"
    if settings.target is not None:
        return f"{line}."
    default = "the label that the file declares" if prepared.declared_target else "the last column"
    return f"{line}, {default}, as data.target is not set."
