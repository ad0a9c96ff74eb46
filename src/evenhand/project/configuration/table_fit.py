"""Which `data.*` settings fit a table. Its file is opened, and the readers imported, only if there are any to try."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from evenhand.errors import UserError
from evenhand.project.likeness import mostly_the_same
from evenhand.settings import DataSettings

if TYPE_CHECKING:
    from evenhand.reading.source import Source

FORMAT_KEYS = ("sheet", "encoding", "separator", "header")
COLUMN_KEYS = ("target", "group", "time", "categorical", "text", "drop", "keep", "segments")
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def settings_that_fit(
    data: DataSettings, inherited: list[str], own_table: Path | None
) -> tuple[DataSettings, list[str]]:
    """The `inherited` keys were written for `own_table`, and `data` may name another. Also gives a note on any loss.

    A later edition of that table keeps them all, but for columns that it lacks. Any other keeps only its columns.
    """
    blank = DataSettings(path=data.path)
    defaults = {key: getattr(blank, key) for key in inherited if getattr(data, key) != getattr(blank, key)}
    if not defaults or (own_table and own_table.resolve() == Path(data.path).resolve()):
        return data, []
    changes, names = _least_loss(data, defaults, own_table)
    gone = [f"data.{key}" for key in changes]
    for key in defaults.keys() & COLUMN_KEYS:
        present = _present(_listed(data, key), names)
        changes[key] = tuple(present) if defaults[key] == () else next(iter(present), None)
        gone += [f"{name!r} in data.{key}" for name in _listed(data, key) if name not in present]
    note = f"Left out, as not fitting {Path(data.path).name}: the project's {', '.join(sorted(gone))}."
    return data.model_copy(update=changes), [note] if gone and names else []


def _least_loss(
    data: DataSettings, defaults: dict[str, Any], own_table: Path | None
) -> tuple[dict[str, Any], list[str]]:
    """The fewest `defaults` under which the table reads as a later edition, and its columns' names when read so."""
    theirs = _names(data.model_copy(update={"path": own_table})) if own_table else []
    of_format = {key: default for key, default in defaults.items() if key in FORMAT_KEYS}
    all_but_columns = {key: default for key, default in defaults.items() if key not in COLUMN_KEYS}
    for lost in ({}, of_format, all_but_columns):
        names = _names(data.model_copy(update=lost))
        if mostly_the_same(names, theirs) if theirs else _has_every_column(data, names):
            break
    return lost, names


def unread_format_keys(data: DataSettings) -> dict[str, str]:
    """Those that are set but mean nothing for this kind of table, each with the kind that it is for."""
    path, written = Path(data.path), [key for key in FORMAT_KEYS if getattr(data, key) is not None]
    if not written or (written == ["sheet"] and path.suffix.lower() in _WORKBOOKS):  # those are slow to open
        return {}
    source = _open(data)
    if source is None and (path.suffix or path.exists()):  # as against a table in memory: the run will say why
        return {}
    used = {key for key in ("sheet", "encoding", "separator") if getattr(source, key, None) is not None}
    used |= {"header"} if used & {"sheet", "separator"} else set()
    kinds = {"sheet": "a workbook", "encoding": "a text file", "separator": "delimited text"}
    return {key: kinds.get(key, "delimited text or a workbook") for key in written if key not in used}


def _has_every_column(data: DataSettings, names: list[str]) -> bool:
    wanted = [name for key in COLUMN_KEYS for name in _listed(data, key)]
    return bool(wanted) and _present(wanted, names) == wanted


def _listed(data: DataSettings, key: str) -> list[str]:
    value: Any = getattr(data, key)
    return [value] if isinstance(value, str) else list(value or ())


def _present(wanted: list[str], names: list[str]) -> list[str]:
    from evenhand.reading.names import match_names

    found = match_names(wanted, names)
    return [name for name in wanted if name in found or f"column_{name}" in names]


def _names(data: DataSettings) -> list[str]:
    return source.names if (source := _open(data)) else []


def _open(data: DataSettings) -> "Source | None":
    from evenhand.reading.opening import open_source
    from evenhand.reading.source import ReadRequest

    told = {key: getattr(data, key) for key in FORMAT_KEYS}
    try:
        return open_source(ReadRequest(Path(data.path).expanduser(), _listed(data, "target"), **told))
    except UserError:
        return None
