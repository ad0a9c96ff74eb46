"""The rows of `data.test_path`, joined to the training table. They have no say in how any column is read."""

from dataclasses import replace

import numpy as np
import pandas as pd

from evenhand.errors import UserError
from evenhand.findings import Finding, counted, listed
from evenhand.reading.source import ReadRequest
from evenhand.table.grouping import own_groups, row_patterns
from evenhand.table.labels import number_labels, rows_left_out
from evenhand.table.new_rows import read_whole
from evenhand.table.table import Table
from evenhand.table.training_file import FileRows, TrainingFile, sortable_times


def with_test_file(table: Table, file: TrainingFile, request: ReadRequest) -> tuple[Table, list[Finding]]:
    typed, test, findings = _read(table, file, request)
    _check_apart(file.rows, test)
    features = pd.concat([table.features, typed], ignore_index=True)
    classes, labels = number_labels(pd.concat([file.rows.labels, test.labels]))
    given = np.arange(len(labels)) >= len(table.labels)
    stated_times = None if file.rows.times is None or test.times is None else np.append(file.rows.times, test.times)
    copies = _seen(row_patterns(dict(features.items()), stated_times), given)
    groups, sharing = _groups(table, features, given, test)
    times, early = _times(table, features, given) if stated_times is None else (stated_times, [])
    joined = replace(
        table,
        features=features,
        labels=labels,
        classes=classes,
        rows=np.append(table.rows, test.numbers),
        groups=np.append(table.groups, table.groups.max() + 1 + groups),
        times=times,
        given_test=given,
        segments=pd.concat([table.segments, test.segments], ignore_index=True),
    )
    return joined, [*findings, *_flattering(copies, "repeats the features of a training row"), *sharing, *early]


def _read(table: Table, file: TrainingFile, request: ReadRequest) -> tuple[pd.DataFrame, FileRows, list[Finding]]:
    roles, clock, name = file.roles, file.clock, request.path.name
    schema = file.schema(table.classes, {column: file.columns[column] for column in table.features})
    kinds, notations = dict(schema.kinds), dict(schema.notations)
    if roles.group:
        kinds[roles.group] = "text"
    if roles.time and clock:
        kinds[roles.time], notations[roles.time] = clock.kind, clock.notation
    typed, labels = read_whole(request, schema.model_copy(update={"kinds": kinds, "notations": notations}))
    if labels is None or labels.isna().all():
        raise UserError(f"{name} has no labels in a column {roles.target!r}. Add them, or unset data.test_path.")
    numbers, blank = np.flatnonzero(labels.notna()), np.flatnonzero(labels.isna())
    findings = rows_left_out(blank, "missing_label", roles.target, f"of {name} with no label", len(typed))
    typed = typed.iloc[numbers].reset_index(drop=True)
    times = sortable_times(typed[roles.time], roles.time, clock.kind) if clock else None
    groups = typed[roles.group].astype("str") if roles.group else None
    as_text = schema.model_copy(update={"kinds": dict.fromkeys(table.segments, "text"), "notations": {}, "vectors": {}})
    segments = read_whole(request, as_text)[0].iloc[numbers] if as_text.kinds else pd.DataFrame()
    return typed[list(schema.kinds)], FileRows(labels.iloc[numbers], numbers, groups, times, segments), findings


def _check_apart(train: FileRows, test: FileRows) -> None:
    """Only what was declared can be an error. What was found gives a finding."""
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


def _groups(
    table: Table, features: pd.DataFrame, given: np.ndarray, test: FileRows
) -> tuple[np.ndarray, list[Finding]]:
    """Of the test rows, numbered from 0."""
    if test.groups is not None:
        return own_groups(pd.factorize(test.groups)[0]), []
    if not table.group_columns or not set(table.group_columns) <= set(features):
        return np.arange(given.sum()), []
    found = row_patterns({name: features[name] for name in table.group_columns})
    return pd.factorize(found[given])[0], _flattering(_seen(found, given), "shares a group with the training file")


def _times(table: Table, features: pd.DataFrame, given: np.ndarray) -> tuple[np.ndarray | None, list[Finding]]:
    """Of all rows, where the labels were found to run in time. The test rows count as the latest."""
    if table.times is None:
        return None, []
    clock = features[table.time_column] if table.time_column in features else features.index.to_series()
    times = np.append(table.times, table.times.max() + clock[given].rank(method="dense", na_option="top"))
    early = (clock[given] < clock[~given].max()).to_numpy()
    return times, _flattering(early, "is earlier than the last training row")


def _seen(patterns: np.ndarray, given: np.ndarray) -> np.ndarray:
    return patterns[given] <= patterns[~given].max()


def _flattering(test_rows: np.ndarray, fault: str) -> list[Finding]:
    message = f"The test file {fault} in {counted(test_rows.sum(), 'row')}. That may flatter the test score."
    return [Finding("duplicates", None, message, doubt=bool(test_rows.mean() > 0.05))] if test_rows.any() else []
