"""Column names: making them distinct, and finding the one that a user means."""

import unicodedata
from collections.abc import Iterable, Sequence

from evenhand.errors import UserError, suggest
from evenhand.reading.cells import fold


def distinct_names(written: Iterable[str]) -> list[str]:
    """Blank and repeated names are completed as pandas does it, so that a frame read by pandas fits the model."""
    tidied = [" ".join(unicodedata.normalize("NFC", name).lstrip("\ufeff").split()) for name in written]
    taken = set(tidied)
    names: dict[str, None] = {}
    for position, name in enumerate(tidied):
        candidate, copy = name or f"Unnamed: {position}", 0
        while candidate in names or (copy and candidate in taken):
            copy += 1
            candidate = f"{name}.{copy}"
        names[candidate] = None
    return list(names)


def match_names(wanted: Iterable[str], names: Sequence[str]) -> dict[str, str]:
    """For each wanted name that is there, its spelling in `names`. Case matters only where it tells two apart."""
    asked, present = dict.fromkeys(wanted), set(names)
    found = {name: name for name in asked if name in present}
    if len(found) < len(asked):
        loose: dict[str, list[str]] = {}
        for name in names:
            if name not in asked:
                loose.setdefault(fold(name), []).append(name)
        for name in asked:
            if name not in found and len(spellings := loose.get(fold(name), [])) == 1:
                found[name] = spellings.pop()
    return found


def find_column(name: str, names: Sequence[str], setting: str, file: str) -> str:
    for spelling in (name, f"column_{name}", f"Unnamed: {name}"):
        if found := match_names([spelling], names):
            return found[spelling]
    unnamed = " It seems to have no header; if it has one, set data.header=true." if names[0] == "column_0" else ""
    raise UserError(f"{setting} names {name!r}, but {file} has no such column. {suggest(name, names)}{unnamed}")
