"""The user's file becomes one typed table, with findings about it."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evenhand.data.cells import plain, tidy, values_of
from evenhand.data.files.opening import open_source
from evenhand.data.files.source import Request, Source
from evenhand.data.findings import Finding, counted, listed
from evenhand.data.grouping import find_groups, row_hashes
from evenhand.data.kinds import Column, type_columns
from evenhand.data.labels import check_last_label, clean_labels, rare_classes, rows_left_out
from evenhand.data.names import find_column
from evenhand.data.reading import batches_of
from evenhand.data.schema import Schema, as_strings
from evenhand.data.screening import screen_columns
from evenhand.data.spellings import natural_order
from evenhand.data.table import Table
from evenhand.errors import UserError
from evenhand.settings import DataSettings


@dataclass(frozen=True)
class Prepared:
    table: Table
    schema: Schema
    findings: list[Finding]
    columns: dict[str, str]  # the kind of every column but the label, with `dropped` for those not in use
    declared_target: bool  # the file itself says which column is the label, and it is not the last


@dataclass(frozen=True)
class _Roles:
    """The columns that the settings name, as the file spells them."""

    target: str
    group: str | None
    time: str | None
    categorical: set[str]
    drop: set[str]
    keep: set[str]


@dataclass(frozen=True)
class _Rows:
    """The usable rows of one file, or of two."""

    features: pd.DataFrame
    labels: pd.Series
    numbers: np.ndarray
    groups: pd.Series | None
    times: np.ndarray | None


def prepare(settings: DataSettings) -> Prepared:
    expected = [name for name in (settings.target, settings.group, settings.time) if name]
    request = Request(
        Path(settings.path).expanduser(),
        expected,
        whole=True,
        sheet=settings.sheet,
        encoding=settings.encoding,
        separator=settings.separator,
        header=settings.header,
    )
    source = open_source(request)
    cells = _load(source)
    roles = _find_roles(settings, source, cells)
    labels, numbers, findings = _usable_rows(cells, roles, source, settings)
    classes = sorted(labels.unique().to_pylist(), key=natural_order)
    groups = as_strings(tidy(cells[roles.group])) if roles.group else None
    names = [name for name in cells if name != roles.target]
    cells = {name: cells.pop(name) for name in names if name == roles.time or name not in {roles.group, *roles.drop}}
    columns = type_columns(cells, (roles.categorical | source.categorical) - {roles.time}, source, settings)
    clock = columns.get(roles.time or "")
    columns = {name: column for name, column in columns.items() if name not in {roles.group, *roles.drop}}
    codes = np.array(pc.index_in(labels, pa.array(classes)), np.int64)
    used, screened = screen_columns(columns, codes, roles.keep, grouped=groups is not None)
    schema = _schema(source, roles.target, classes, used)
    features = pd.DataFrame({name: column.values for name, column in used.items()}, copy=False)
    times = _times(clock.values, roles.time, clock.kind) if clock else None
    rows = _Rows(features, as_strings(labels), numbers, groups, times)
    findings = [*screened, *findings, *rare_classes(classes, codes, roles.target)]
    test = None
    if settings.test_path:
        path = Path(settings.test_path).expanduser()
        test = _read_test_rows(Request(path, whole=True), schema, roles, clock, findings)
    table = _assemble(rows, test, schema, settings.duplicates, findings)
    kinds = {name: schema.kinds.get(name, "dropped") for name in names}
    findings = sorted([*findings, *source.findings], key=lambda finding: not finding.doubt)
    return Prepared(
        table,
        schema.model_copy(update={"classes": table.classes}),
        findings,
        kinds,
        source.target not in (None, source.names[-1]),
    )


def _load(source: Source) -> dict[str, pa.Array]:
    """Every column that has a name or a value: a separator at the end of each line makes no column."""
    chunks = dict(zip(source.names, pa.concat_tables(source.batches()).columns, strict=True))
    cells = {name: plain(chunks.pop(name)) for name in source.names}
    unnamed = [name for name in cells if name.startswith("Unnamed: ")] if source.named else source.names[-1:]
    for name in unnamed:
        if tidy(cells[name]).null_count == len(cells[name]) and len(cells) > 1:
            del cells[name]
    return cells


def _find_roles(settings: DataSettings, source: Source, cells: dict[str, pa.Array]) -> _Roles:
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
    roles = _Roles(target, one("group"), one("time"), many("categorical"), many("drop"), many("keep"))
    for setting, named in (("group", {roles.group}), ("time", {roles.time}), ("drop", roles.drop)):
        if target in named:
            raise UserError(f"{target!r} is the label, so data.{setting} cannot name it. Change one of the two.")
    if both := roles.keep & {roles.group, *roles.drop}:
        raise UserError(f"data.keep names {min(both)!r}, which data.drop or data.group leaves out. Remove it from one.")
    return roles


def _usable_rows(
    cells: dict[str, pa.Array], roles: _Roles, source: Source, settings: DataSettings
) -> tuple[pa.Array, np.ndarray, list[Finding]]:
    """Takes the rows with no label or no time out of `cells`. Gives the labels and row numbers of the rest."""
    target, total = roles.target, len(cells[roles.target])
    if source.ends_mid_line and target == source.names[-1]:
        check_last_label(tidy(cells[target]), Path(settings.path).name)
    usable = np.array(tidy(cells[target]).is_valid())
    findings = rows_left_out(np.flatnonzero(~usable), "missing_label", target, "with no label", total)
    if roles.time:
        timed = np.array(values_of(cells[roles.time]).is_valid())
        if not timed.any():
            raise UserError(f"{roles.time!r} is empty. Set data.time to a column of dates or numbers.")
        findings += rows_left_out(np.flatnonzero(usable & ~timed), "missing_time", roles.time, "with no time", total)
        usable &= timed
    if not usable.all():
        for name in cells:
            cells[name] = cells[name].filter(usable)
    declared = target in roles.categorical | source.categorical
    labels, noted = clean_labels(cells[target], target, settings.label_case, declared)
    return labels, np.flatnonzero(usable), findings + noted


def _schema(source: Source, target: str, classes: list[str], used: dict[str, Column]) -> Schema:
    return Schema(
        target=target,
        classes=classes,
        kinds={name: column.kind for name, column in used.items()},
        notations={name: column.notation for name, column in used.items()},
        file_columns=tuple(source.names),
        named=source.named,
        sheet=source.sheet,
        encoding=source.encoding,
        separator=source.separator,
    )


def _times(values: np.ndarray | pd.Series, name: str | None, kind: str) -> np.ndarray:
    if isinstance(values, pd.Series):
        if values.str.fullmatch(r"\d+|\d{4}[-/ ]?(Q\d|W\d\d)").all():  # these sort as they read
            return values.str.replace(r"\D", "", regex=True).astype(float).to_numpy()
        raise UserError(f"data.time needs dates or numbers, but {name!r} holds values such as {values.iloc[0]!r}.")
    if unread := int(np.isnan(values).sum()):
        raise UserError(f"{name!r} has {counted(unread, 'cell')} with no {kind} to order by. Correct or empty them.")
    return values.astype(np.int64) if kind == "date" else values


def _read_test_rows(
    request: Request, schema: Schema, roles: _Roles, clock: Column | None, findings: list[Finding]
) -> _Rows:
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
        times = _times(column.to_numpy() if clock.kind in ("number", "date") else column, roles.time, clock.kind)
    groups = typed[roles.group].astype("str") if roles.group else None
    return _Rows(typed[list(schema.kinds)], labels[usable], np.flatnonzero(usable), groups, times)


def _check_test_rows(train: _Rows, test: _Rows) -> None:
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


def _assemble(train: _Rows, test: _Rows | None, schema: Schema, duplicates: str, findings: list[Finding]) -> Table:
    rows, size = train, len(train.labels)
    if test is not None:
        _check_test_rows(train, test)
        rows = replace(
            train,
            features=pd.concat([train.features, test.features], ignore_index=True),
            labels=pd.concat([train.labels, test.labels], ignore_index=True),
            numbers=np.concatenate([train.numbers, test.numbers]),
            times=None if train.times is None or test.times is None else np.concatenate([train.times, test.times]),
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
    return Table(
        rows.features, schema.kinds, labels, classes, rows.numbers, groups, rows.times, None if test is None else given
    )
