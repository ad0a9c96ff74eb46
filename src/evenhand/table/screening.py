"""Which columns a model may use."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from evenhand.errors import UserError
from evenhand.findings import Finding, listed
from evenhand.table.identifiers import find_identifiers, repeated_identifiers
from evenhand.table.kinds import Column
from evenhand.table.leaks import LeakSearch, near_leaks


def screen_columns(
    columns: Mapping[str, Column], labels: np.ndarray, keep: Collection[str], grouped: bool
) -> tuple[dict[str, Column], list[Finding]]:
    findings = [finding for name, column in columns.items() if (finding := _lacks_variety(name, column))]
    idle = {finding.column for finding in findings}
    used = {name: column for name, column in columns.items() if name not in idle}
    for name, what in find_identifiers(used, labels).items():
        if name not in keep:
            del used[name]
            findings.append(
                Finding("identifier", name, f"{name!r} is {what}, so it is left out. data.keep brings it back.")
            )
    search, copies = LeakSearch(labels), []
    for name in [name for name, column in used.items() if search.is_recoding(column)]:
        copies.append(name)
        if name in keep:
            outcome = "but data.keep names it. The scores say nothing about rows where it is not known"
        else:
            outcome = "so it is left out. data.keep brings it back"
            del used[name]
        findings.append(Finding("leak", name, f"{name!r} is the label under another name, {outcome}.", name in keep))
    if not used:
        reasons = listed([finding.message for finding in findings], 3).replace(".,", ".")
        raise UserError(f"No column is left to predict from. {reasons or 'Check data.drop and data.separator.'}")
    findings += near_leaks({name: column for name, column in used.items() if name not in copies}, search, keep)
    findings += repeated_identifiers({name: column for name, column in used.items() if name not in keep}, grouped)
    return used, findings + [finding for column in used.values() for finding in column.findings]


def _lacks_variety(name: str, column: Column) -> Finding | None:
    """A column with one value and some blanks is a tick box, and stays."""
    if any(len(pd.unique(part)) > 1 for part in (column.values[:100], column.values)):
        return None
    if pd.isna(column.values).all():
        return Finding("empty", name, f"{name!r} is empty, so it is left out.")
    return Finding("constant", name, f"{name!r} is the same in every row, so it is left out.")
