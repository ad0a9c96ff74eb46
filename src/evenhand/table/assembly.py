"""The rows of the training file, and of the test file if there is one, joined into one table."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from evenhand.errors import UserError
from evenhand.findings import Finding, counted, listed
from evenhand.reading.cells import from_pandas, tidy
from evenhand.reading.names import find_column
from evenhand.reading.source import ReadRequest
from evenhand.table.grouping import find_groups, row_hashes
from evenhand.table.kinds import Column
from evenhand.table.labels import rows_left_out
from evenhand.table.new_rows import batches_of
from evenhand.table.roles import Roles
from evenhand.table.schema import Schema, as_strings
from evenhand.table.spellings import natural_order
from evenhand.table.table import Table


@dataclass(frozen=True)
class FileRows:
    """The usable rows of one file, or of two."""

    features: pd.DataFrame
    labels: pd.Series
    numbers: np.ndarray
    groups: pd.Series | None
    times: np.ndarray | None
    segments: pd.DataFrame


def sortable_times(values: np.ndarray | pd.Series, name: str | None, kind: str) -> np.ndarray:
    if isinstance(values, pd.Series):
        if values.str.fullmatch(r"\d+|\d{4}[-/ ]?(Q\d|W\d\d)").all():  # these sort as they read
            return values.str.replace(r"\D", "", regex=True).astype(float).to_numpy()
        raise UserError(f"data.time needs dates or numbers, but {name!r} holds values such as {values.iloc[0]!r}.")
    if unread := int(np.isnan(values).sum()):
        raise UserError(f"{name!r} has {counted(unread, 'cell')} with no {kind} to order by. Correct or empty them.")
    return values.astype(np.int64) if kind == "date" else values


def read_test_rows(
    request: ReadRequest,
    schema: Schema,
    roles: Roles,
    clock: Column | None,
    segments: Collection[str],
    findings: list[Finding],
) -> FileRows:
    """The test file is read as a file for prediction is, so it has no say in how any column is read."""
    kinds, notations = dict(schema.kinds), dict(schema.notations)
    if roles.group:
        kinds[roles.group] = "text"
    if roles.time and clock:
        kinds[roles.time], notations[roles.time] = clock.kind, clock.notation
    wider = schema.model_copy(update={"kinds": kinds, "notations": notations})
    raw = pd.concat(batches_of(request, wider), ignore_index=True)
    labels, file = wider.labels_of(raw), request.path.name
    if labels is None or labels.isna().all():
        raise UserError(f"{file} has no labels in a column {schema.target!r}. Add them, or unset data.test_path.")
    usable = labels.notna().to_numpy()
    findings += rows_left_out(
        np.flatnonzero(~usable), "missing_label", schema.target, f"of {file} with no label", len(raw)
    )
    typed = wider.conform(raw[usable]).reset_index(drop=True)
    times = None
    if roles.time and clock:
        column = typed[roles.time]
        times = sortable_times(
            column.to_numpy() if clock.kind in ("number", "date") else column, roles.time, clock.kind
        )
    groups = typed[roles.group].astype("str") if roles.group else None
    cells = {name: from_pandas(raw[find_column(name, list(raw), "data.segments", file)][usable]) for name in segments}
    texts = pd.DataFrame({name: as_strings(tidy(cells[name])) for name in segments})
    return FileRows(typed[list(schema.kinds)], labels[usable], np.flatnonzero(usable), groups, times, texts)


def _check_test_rows(train: FileRows, test: FileRows) -> None:
    if train.groups is not None and test.groups is not None:
        shared = test.groups[test.groups.isin(train.groups.dropna())].unique()
        if len(shared):
            raise UserError(
                f"The training and test files share {counted(len(shared), 'group')} ({listed(shared, 3)}), "
                "which data.group forbids. Keep each group in one file, or unset data.test_path."
            )
    if train.times is not None and test.times is not None and (early := int((test.times < train.times.max()).sum())):
        raise UserError(
            f"The test file has {counted(early, 'row')} from before the last training row, which data.time forbids. "
            "Divide the files at one moment, or unset data.test_path."
        )


def assemble(train: FileRows, test: FileRows | None, schema: Schema, duplicates: str, findings: list[Finding]) -> Table:
    rows, size = train, len(train.labels)
    if test is not None:
        _check_test_rows(train, test)
        rows = replace(
            train,
            features=pd.concat([train.features, test.features], ignore_index=True),
            labels=pd.concat([train.labels, test.labels], ignore_index=True),
            numbers=np.concatenate([train.numbers, test.numbers]),
            times=None if train.times is None or test.times is None else np.concatenate([train.times, test.times]),
            segments=pd.concat([train.segments, test.segments], ignore_index=True),
        )
    classes = sorted(rows.labels.unique(), key=natural_order)
    labels = pd.Index(classes).get_indexer(rows.labels).astype(np.int64)
    values = {
        name: column if schema.kinds[name] in ("category", "text") else column.to_numpy()
        for name, column in rows.features.items()
    }
    # With a time column, the same features at another time are another event, not a copy.
    patterns = pd.factorize(row_hashes(values if rows.times is None else values | {"": rows.times}))[0]
    named = None if train.groups is None else pd.factorize(train.groups)[0]
    groups, noted = find_groups(patterns[:size], labels[:size], named, duplicates)
    findings += noted
    given = np.arange(len(labels)) >= size
    if copies := int((patterns[given] <= patterns[:size].max()).sum()):
        message = f"The test file repeats the features of a training row in {counted(copies, 'row')}."
        message += " That may flatter the test score."
        findings.append(Finding("duplicates", None, message, doubt=copies > given.sum() / 20))
    groups = np.concatenate([groups, groups.max() + 1 + np.arange(given.sum())])
    # A category's stray spellings are joined in its segments too.
    segments = rows.segments.assign(
        **{name: rows.features[name] for name in rows.segments if schema.kinds.get(name) == "category"}
    )
    given_test = None if test is None else given
    return Table(rows.features, schema.kinds, labels, classes, rows.numbers, groups, rows.times, given_test, segments)
