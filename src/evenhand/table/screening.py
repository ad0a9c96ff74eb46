"""Which columns a model may use."""

from collections.abc import Collection, Mapping
from typing import TypeVar

import pandas as pd

from evenhand.errors import UserError
from evenhand.findings import Finding, listed
from evenhand.table.identifiers import counts_within_classes, find_identifiers, repeated_identifiers
from evenhand.table.kinds import Column
from evenhand.table.leaks import LeakSearch, near_leaks

LEFT_OUT = "so it is left out. data.keep brings it back."
KEPT = "but data.keep names {}. The scores say nothing about rows where that is not known."

Value = TypeVar("Value")


def screen_by_form(columns: Mapping[str, Column], keep: Collection[str]) -> tuple[dict[str, Column], list[Finding]]:
    """Leaves out what is empty, constant or an identifier. No label is read."""
    findings = [finding for name, column in columns.items() if (finding := _lacks_variety(name, column))]
    varied = without(columns, [finding.column for finding in findings])
    identifiers = without(find_identifiers(varied), keep)
    findings += [Finding("identifier", name, f"{name!r} is {what}, {LEFT_OUT}") for name, what in identifiers.items()]
    return without(varied, identifiers), findings


def screen_by_labels(
    columns: Mapping[str, Column], search: LeakSearch, keep: Collection[str]
) -> tuple[dict[str, Column], list[Finding]]:
    """Leaves out what betrays the label in the rows that `search` may see."""
    counters = [
        name for name in without(columns, keep) if counts_within_classes(columns[name], search.rows, search.all_labels)
    ]
    findings = [
        Finding("identifier", name, f"{name!r} is a counter of the rows in each class, {LEFT_OUT}") for name in counters
    ]
    copies, parts = search.recodings(columns)
    for name in copies:
        outcome = KEPT.format("it") if name in keep else LEFT_OUT
        findings.append(Finding("leak", name, f"{name!r} is the label under another name, {outcome}", name in keep))
    if parts:
        message = f"{listed([repr(name) for name in parts], 12)} together spell out the label, {_fate(parts, keep)}"
        findings.append(Finding("leak", parts[0], message, doubt=True))
    return without(columns, {*counters, *copies, *parts} - set(keep)), findings


def _fate(names: list[str], keep: Collection[str]) -> str:
    kept = sum(name in keep for name in names)
    if kept == len(names):
        return KEPT.format("them")
    return f"so {'those not in data.keep' if kept else 'they'} are left out. data.keep brings them back."


def without_group_names(
    columns: Mapping[str, Column], names: Collection[str], keep: Collection[str]
) -> tuple[dict[str, Column], list[Finding]]:
    """As with `data.group`. But a table with no other column keeps it, and its scores show what that is worth."""
    idle = [name for name in names if name in columns and name not in keep and len(columns) > len(names)]
    what = "names the groups, and tells nothing about a new one"
    return without(columns, idle), [Finding("identifier", name, f"{name!r} {what}, {LEFT_OUT}") for name in idle]


def require_columns(used: Mapping[str, Column], findings: list[Finding]) -> None:
    if not used:
        reasons = listed([finding.message for finding in findings], 3).replace(".,", ".")
        raise UserError(f"No column is left to predict from. {reasons or 'Check data.drop and data.separator.'}")


def column_warnings(
    used: Mapping[str, Column], search: LeakSearch, keep: Collection[str], settled: bool
) -> list[Finding]:
    """About columns that stay. `settled` says that it is known which rows belong together."""
    copies, parts = search.recodings({name: column for name, column in used.items() if name in keep})
    findings = near_leaks(without(used, copies + parts), search, keep)
    findings += repeated_identifiers(without(used, keep), settled)
    return findings + [finding for column in used.values() for finding in column.findings]


def without(named: Mapping[str, Value], names: Collection[str | None]) -> dict[str, Value]:
    unwanted = set(names)
    return {name: value for name, value in named.items() if name not in unwanted}


def _lacks_variety(name: str, column: Column) -> Finding | None:
    """A column with one value and some blanks is a tick box, and stays."""
    if any(len(pd.unique(part)) > 1 for part in (column.values[:10], column.values)):
        return None
    if pd.isna(column.values).all():
        return Finding("empty", name, f"{name!r} is empty, so it is left out.")
    return Finding("constant", name, f"{name!r} is the same in every row, so it is left out.")
