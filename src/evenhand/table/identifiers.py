"""Columns that name or count the rows. A model can only memorise them, and in a sorted file they betray the label."""

import re
from collections.abc import Mapping
from functools import cache

import numpy as np
import pandas as pd

from evenhand.findings import Finding
from evenhand.table.grouping import row_hashes
from evenhand.table.kinds import Column

FEWEST_ROWS = 10
NEARLY_ALL = 0.95
ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid|key|no|nr|number|code)\.?$|^id[\W_]|^(index|idx|row|#)$|^unnamed: 0|^__index_level)"
    r"|(?i:^(row|user|customer|client|patient|order|record|sample|account)_?(id|num))"
    r"|[a-z](ID|Id|No|Number|Key)$|^[A-Z]{3,}_ID"
)


def find_identifiers(columns: Mapping[str, Column]) -> dict[str, str]:
    """Each identifier, with what it is."""

    @cache
    def hashes() -> tuple[np.ndarray, np.ndarray]:
        """Of each row, and the first row that has each."""
        own = row_hashes({name: column.values for name, column in columns.items()})
        return own, np.flatnonzero(~pd.Series(own).duplicated())

    def among_originals(name: str, values: np.ndarray | pd.Series, distinct: int) -> str | None:
        """In a file that was oversampled, an identifier is repeated along with its row."""
        whole_rows, originals = hashes()
        if distinct < NEARLY_ALL * len(originals):
            return None
        others = len(pd.unique(whole_rows - row_hashes({name: values})))
        return _describe(name, values.take(originals)) if others > 0.9 * distinct else None

    found = {}
    for name, column in columns.items():
        if column.can_name:
            filled = column.values[~pd.isna(column.values)]
            if (distinct := len(pd.unique(filled))) >= NEARLY_ALL * len(filled) and distinct >= FEWEST_ROWS:
                found[name] = _describe(name, column.values)
            elif distinct >= max(FEWEST_ROWS, len(filled) / 20):
                found[name] = among_originals(name, column.values, distinct)
    return {name: what for name, what in found.items() if what}


def _describe(name: str, values: np.ndarray | pd.Series) -> str | None:
    filled = values[~pd.isna(values)]
    distinct = len(pd.unique(filled))
    if distinct < NEARLY_ALL * len(filled) or len(filled) < len(values) / 2:
        return None
    if isinstance(filled, pd.Series):
        return "a code that differs in nearly every row"
    if ID_NAME.search(name):
        return "a number that identifies the row"
    return "a row counter" if _counts_rows(filled, distinct) else None


def counts_within_classes(column: Column, rows: np.ndarray, labels: np.ndarray) -> bool:
    """Whether the column goes up by one a row for as long as the class lasts. `labels` are those of `rows`."""
    if not column.is_whole:
        return False
    numbers = np.asarray(column.values[rows])
    filled = ~np.isnan(numbers)
    restarts, lead = np.diff(labels[filled]) != 0, numbers[filled] - rows[filled]
    if restarts.sum() >= 0.2 * len(restarts) or np.diff(lead)[~restarts].any():
        return False
    return len(np.unique(numbers)) >= max(FEWEST_ROWS, len(rows) / 20)


def _counts_rows(numbers: np.ndarray, distinct: int) -> bool:
    """Measurements this close together would often coincide, so numbers that never do were handed out."""
    steps = np.diff(numbers)
    if np.ptp(numbers) < 1.25 * distinct or np.mean(steps == np.median(steps)) >= 0.9:
        return True
    in_order = max(np.mean(steps > 0), np.mean(steps < 0)) >= 0.99 and distinct == len(numbers)
    return bool(in_order and np.median(np.abs(steps)) <= min(10, distinct / 20))


def repeated_identifiers(columns: Mapping[str, Column], settled: bool) -> list[Finding]:
    """Columns that are named like an identifier but repeat. They may be real, so they stay."""
    findings = []
    for name, column in columns.items():
        if not ID_NAME.search(name) or not column.can_name:
            continue
        values = pd.Series(column.values, copy=False)
        if values.nunique() < max(20, len(values) / 100):
            continue
        if column.kind == "number" and (values.diff() == 1).mean() >= 0.8:
            message = f"{name!r} counts up from row to row. If it only records the file's order, add it to data.drop."
            findings.append(Finding("row_order", name, message, doubt=True))
        elif not settled and re.search(r"(?i:(^|[\W_])id)$|[a-z]I[Dd]$", name):
            message = f"Rows share values of {name!r}. If the model is meant for new ones, set data.group to it."
            findings.append(Finding("repeated_id", name, message))
    return findings
