"""The part that the settings give each column."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from evenhand.errors import UserError
from evenhand.reading.names import find_column
from evenhand.reading.source import Source
from evenhand.settings import DataSettings


@dataclass(frozen=True)
class Roles:
    """The columns that the settings name, as the file spells them."""

    target: str
    group: str | None
    time: str | None
    categorical: set[str]
    text: set[str]
    drop: set[str]
    keep: set[str]


def find_roles(settings: DataSettings, source: Source, cells: dict[str, pa.Array]) -> Roles:
    names, file = list(cells), Path(settings.path).name
    if len(names) < 2:
        raise UserError(
            f"{file} has only one column, {names[0][:60]!r}, and a table needs a label and a feature. "
            "If its cells are separated by an unusual character, set data.separator."
        )

    def one(setting: str) -> str | None:
        name = getattr(settings, setting)
        return None if name is None else find_column(name, names, f"data.{setting}", file)

    def many(setting: str) -> set[str]:
        return {find_column(name, names, f"data.{setting}", file) for name in getattr(settings, setting)}

    last = [name for name in names if not name.startswith("__index_level_")][-1]  # pandas puts its index last
    target = one("target") or source.target or last
    roles = Roles(target, one("group"), one("time"), many("categorical"), many("text"), many("drop"), many("keep"))
    for setting, named in (("group", {roles.group}), ("time", {roles.time}), ("drop", roles.drop)):
        if target in named:
            raise UserError(f"{target!r} is the label, so data.{setting} cannot name it. Change one of the two.")
    if both := roles.text & roles.categorical:
        raise UserError(f"Both data.text and data.categorical name {min(both)!r}. Remove it from one.")
    if both := roles.keep & {roles.group, *roles.drop}:
        raise UserError(f"data.keep names {min(both)!r}, which data.drop or data.group leaves out. Remove it from one.")
    return roles
