"""How results refer to the table that they came from."""

import hashlib
import re
from pathlib import Path

import pandas as pd
import pyarrow as pa

from evenhand.findings import counted, listed
from evenhand.reading.cells import as_text, from_pandas
from evenhand.reading.source import Source
from evenhand.reading.typed import parts
from evenhand.settings import DataSettings
from evenhand.table.table import Table

EXTENSIONS = re.compile(r"(?<=.)(\.[A-Za-z][A-Za-z0-9]{0,6})?(\.(gz|bz2|xz|zst|zip))?$", re.IGNORECASE)


def table_name(path: str) -> str:
    return EXTENSIONS.sub("", Path(path).name, count=1)


def table_digest(tables: list[tuple[str | None, pd.DataFrame | None]]) -> str:
    """The SHA-256 of the files end to end. Each table is a path, and the frame that stands in for it if one does."""
    digest = hashlib.sha256()
    for path, frame in tables:
        if frame is not None:
            for name, column in frame.items():
                cells = from_pandas(column)
                values = (as_text(cells) if pa.types.is_nested(cells.type) else cells).to_numpy(zero_copy_only=False)
                digest.update(str(name).encode("utf-8") + pd.util.hash_array(values).tobytes())
        elif path:
            place = Path(path).expanduser().absolute()
            for part in parts(place):
                # A subfolder's name, such as `town=Paris`, is part of the table.
                digest.update("".join(part.relative_to(place).parts[:-1]).encode("utf-8"))
                with part.open("rb") as file:
                    hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()


def describe_reading(settings: DataSettings, source: Source, table: Table, target: str, kinds: dict[str, str]) -> str:
    dropped = [name for name, kind in kinds.items() if kind == "dropped"]
    features = counted(len(table.kinds), "feature") + (f" (left out: {listed(dropped)})" if dropped else "")
    rows, classes = counted(len(table.labels), "row"), f"{len(table.classes):,} classes of {target!r}"
    line = f"Read {Path(settings.path).name}: {rows}, {features}, {classes}"
    if settings.target is not None:
        return f"{line}."
    declared = source.target not in (None, source.names[-1])
    return (
        f"{line}, {'the label that the file declares' if declared else 'the last column'}, as data.target is not set."
    )
