"""The rows of the training file, and of the test file if there is one, joined into one table."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from evenhand.errors import UserError
from evenhand.findings import Finding, counted, listed
from evenhand.reading.source import ReadRequest
from evenhand.settings import DataSettings
from evenhand.table.grouping import find_groups, own_groups, row_patterns
from evenhand.table.kinds import Column
from evenhand.table.labels import rows_left_out
from evenhand.table.new_rows import read_whole
from evenhand.table.roles import Roles
from evenhand.table.schema import Schema
from evenhand.table.spellings import natural_order
from evenhand.table.table import Table


@dataclass(frozen=True)
class FileRows:
    """What is known of one file's usable rows, besides their features."""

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
) -> tuple[pd.DataFrame, FileRows]:
    """The test file is read as a file for prediction is, so it has no say in how any column is read."""
    kinds, notations = dict(schema.kinds), dict(schema.notations)
    if roles.group:
        kinds[roles.group] = "text"
    if roles.time and clock:
        kinds[roles.time], notations[roles.time] = clock.kind, clock.notation
    typed, labels = read_whole(request, schema.model_copy(update={"kinds": kinds, "notations": notations}))
    file = request.path.name
    if labels is None or labels.isna().all():
        raise UserError(f"{file} has no labels in a column {schema.target!r}. Add them, or unset data.test_path.")
    numbers, blank = np.flatnonzero(labels.notna()), np.flatnonzero(labels.isna())
    findings += rows_left_out(blank, "missing_label", schema.target, f"of {file} with no label", len(typed))
    typed = typed.iloc[numbers].reset_index(drop=True)
    times = None
    if roles.time and clock:
        column = typed[roles.time]
        times = sortable_times(
            column.to_numpy() if clock.kind in ("number", "date") else column, roles.time, clock.kind
        )
    groups = typed[roles.group].astype("str") if roles.group else None
    as_text = schema.model_copy(update={"kinds": dict.fromkeys(segments, "text"), "notations": {}, "vectors": {}})
    texts = read_whole(request, as_text)[0].iloc[numbers] if segments else pd.DataFrame()
    return typed[list(schema.kinds)], FileRows(labels.iloc[numbers], numbers, groups, times, texts)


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


def _patterns(columns: Iterable[tuple[str, np.ndarray | pd.Series]], times: np.ndarray | None) -> np.ndarray:
    """With a time column, the same features at another time are another event, not a copy."""
    return row_patterns(dict(columns) | ({} if times is None else {"": times}))


def training_table(rows: FileRows, roles: Roles) -> Table:
    """The training file's rows, as yet with no features and each in a group of its own."""
    classes, labels = _numbered(rows.labels)
    table = Table(pd.DataFrame(), {}, labels, classes, rows.numbers, np.arange(len(labels)), rows.times, None)
    columns = (roles.group,) if roles.group else ()
    return replace(table, segments=rows.segments, group_columns=columns, time_column=roles.time)


def _numbered(labels: pd.Series) -> tuple[list[str], np.ndarray]:
    classes = sorted(labels.unique(), key=natural_order)
    return classes, pd.Index(classes).get_indexer(labels).astype(np.int64)


def group_rows(
    rows: FileRows, labels: np.ndarray, columns: Mapping[str, Column], settings: DataSettings
) -> tuple[np.ndarray, list[Finding]]:
    patterns = _patterns(((name, column.values) for name, column in columns.items()), rows.times)
    return find_groups(patterns, labels, None if rows.groups is None else pd.factorize(rows.groups)[0], settings)


def with_columns(table: Table, kinds: dict[str, str]) -> Table:
    """Only these features stay. A category's stray spellings are joined in its segments too."""
    categories = {name: table.features[name] for name in table.segments if kinds.get(name) == "category"}
    return replace(
        table, features=table.features[list(kinds)], kinds=kinds, segments=table.segments.assign(**categories)
    )


def with_test_rows(
    table: Table, train: FileRows, typed: pd.DataFrame, test: FileRows, findings: list[Finding]
) -> Table:
    _check_test_rows(train, test)
    features = pd.concat([table.features, typed], ignore_index=True)
    classes, labels = _numbered(pd.concat([train.labels, test.labels]))
    given = np.arange(len(labels)) >= len(table.labels)
    times = None if train.times is None or test.times is None else np.concatenate([train.times, test.times])
    findings += _flattering(_seen(_patterns(features.items(), times), given), "repeats the features of a training row")
    groups = np.arange(len(typed)) if test.groups is None else own_groups(pd.factorize(test.groups)[0])
    # What was found, and not declared, is no error in a test file.
    if test.groups is None and table.group_columns and set(table.group_columns) <= set(features):
        found = _patterns(features[list(table.group_columns)].items(), None)
        findings += _flattering(_seen(found, given), "shares a group with the training file")
        groups = pd.factorize(found[given])[0]
    if times is None and table.times is not None:
        clock = features[table.time_column] if table.time_column in features else features.index.to_series()
        findings += _flattering(
            (clock[given] < clock[~given].max()).to_numpy(), "is earlier than the last training row"
        )
        times = np.concatenate([table.times, table.times.max() + clock[given].rank(method="dense", na_option="top")])
    rows, groups = (
        np.concatenate([table.rows, test.numbers]),
        np.concatenate([table.groups, table.groups.max() + 1 + groups]),
    )
    segments = pd.concat([table.segments, test.segments], ignore_index=True)
    return Table(
        features, {}, labels, classes, rows, groups, times, given, segments, table.group_columns, table.time_column
    )


def _seen(patterns: np.ndarray, given: np.ndarray) -> np.ndarray:
    return patterns[given] <= patterns[~given].max()


def _flattering(test_rows: np.ndarray, fault: str) -> list[Finding]:
    message = f"The test file {fault} in {counted(test_rows.sum(), 'row')}. That may flatter the test score."
    return [Finding("duplicates", None, message, doubt=bool(test_rows.mean() > 0.05))] if test_rows.any() else []
