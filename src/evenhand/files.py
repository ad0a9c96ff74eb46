"""Writing files whole or not at all, and CSV that is safe to open in a spreadsheet."""

from __future__ import annotations

import csv
import json
import math
import os
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

PARTIAL = ".partial"

# Text that already starts with apostrophes gains one more, so that reading can always take exactly one away.
_LEAD = r"'*[ \t\r\n]*"
_FORMULA = _LEAD + r"[=+\-@]"
_INERT = _LEAD + r"(?:[=@]|[+\-][+\-/ ]*|[+\-][$€£]?[0-9.,]+(?:[eE][+\-][0-9]+)?[%A-Za-z0-9 ]*)"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write. It becomes `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name[:50]}.{os.urandom(6).hex()}{PARTIAL}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, value: Any) -> None:
    """Keys keep their order. NaN and infinities, which JSON lacks, become null."""
    write_text(path, json.dumps(_plain(value), indent=2, ensure_ascii=False) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def write_csv(path: Path, frame: pd.DataFrame) -> None:
    as_text = partial(escape_formulas(frame).to_csv, index=False, lineterminator="\n")
    text = as_text()
    # Python leaves a lone carriage return unquoted, and a reader would start a new row there.
    write_text(path, as_text(quoting=csv.QUOTE_NONNUMERIC) if "\r" in text else text)


def read_csv(path: Path, text: Collection[str] = ()) -> pd.DataFrame:
    """Undo `write_csv`. Columns named in `text` stay exactly as written; in the others a blank is missing."""
    import pandas as pd

    exact = dict.fromkeys([*text, *_escape(pd.Series(list(text), dtype="str"))], "str")
    frame = pd.read_csv(path, encoding="utf-8", dtype=exact, keep_default_na=False, na_values=[""])
    return _with_text(frame, _unescape).fillna(dict.fromkeys(text, ""))


def escape_formulas(frame: pd.DataFrame) -> pd.DataFrame:
    """Put an apostrophe before each cell and header that a spreadsheet would run."""
    return _with_text(frame, _escape)


def _with_text(frame: pd.DataFrame, change: Callable[[pd.Series], pd.Series]) -> pd.DataFrame:
    import pandas as pd

    changed = frame.copy(deep=False)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind in "OU" and pd.api.types.infer_dtype(frame.iloc[:, position]) != "boolean":
            changed.isetitem(position, change(frame.iloc[:, position].astype("string")).astype("str"))
    return changed.set_axis(list(change(pd.Series(frame.columns, dtype="str"))), axis="columns")


def _is_formula(cells: pd.Series) -> pd.Series:
    return cells.str.match(_FORMULA, na=False) & ~cells.str.fullmatch(_INERT, na=False)


def _escape(cells: pd.Series) -> pd.Series:
    risky = _is_formula(cells)
    return cells.mask(risky, "'" + cells) if risky.any() else cells


def _unescape(cells: pd.Series) -> pd.Series:
    return cells.mask(_is_formula(cells), cells.str.removeprefix("'"))


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):  # NumPy's scalars and arrays, without importing NumPy
        value = value.tolist()
    if isinstance(value, Mapping):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
