"""The user's file becomes one typed table, with findings about it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from evenhand.errors import UserError
from evenhand.findings import Finding
from evenhand.reading.cells import plain, tidy, values_of
from evenhand.reading.names import find_column
from evenhand.reading.opening import open_source
from evenhand.reading.source import READER, ReadRequest, Source
from evenhand.settings import DataSettings, SplitSettings
from evenhand.stage_settings import SplitStage
from evenhand.table.assembly import (
    FileRows,
    group_rows,
    read_test_rows,
    sortable_times,
    training_table,
    with_columns,
    with_test_rows,
)
from evenhand.table.dependence.search import Dependence, find_dependence
from evenhand.table.identity import describe_reading, table_digest, table_name
from evenhand.table.kinds import Column, type_columns
from evenhand.table.label_values import LabelValues
from evenhand.table.labels import check_last_label, clean_labels, rare_classes, rows_left_out
from evenhand.table.leaks import LeakSearch
from evenhand.table.roles import Roles, find_roles
from evenhand.table.schema import Schema, as_strings
from evenhand.table.screening import (
    column_warnings,
    require_columns,
    screen_by_form,
    screen_by_labels,
    without,
    without_group_names,
)
from evenhand.table.shares import real_shares
from evenhand.table.splitting import training_rows
from evenhand.table.table import Table, as_features
from evenhand.table.vectors import find_vectors, part_names, split_vectors

USUAL_DIVISION = SplitStage(split=SplitSettings(), seed=0)


@dataclass(frozen=True)
class Frames:
    """Tables in memory, in place of the files that the settings name."""

    train: pd.DataFrame | None = None
    test: pd.DataFrame | None = None


@dataclass(frozen=True)
class Prepared:
    name: str
    digest: str
    table: Table
    schema: Schema
    findings: list[Finding]
    columns: dict[str, str]  # the kind of every column but the label, with `dropped` for those not in use
    description: str  # a line on what was read

    def summary(self, more_findings: Sequence[Finding] = ()) -> dict[str, Any]:
        return {
            "name": self.name,
            "target": self.schema.target,
            "digest": self.digest,
            "rows": len(self.table.labels),
            "classes": self.table.class_counts(),
            "columns": self.columns,
            "findings": [asdict(finding) for finding in (*self.findings, *more_findings)],
        }


@dataclass(frozen=True)
class _TrainingFile:
    """The file, read and typed. Nothing has been decided by its labels yet."""

    source: Source
    roles: Roles
    rows: FileRows
    names: list[str]  # of every column but the label
    columns: dict[str, Column]  # those that the settings allow as features
    clock: Column | None
    vectors: dict[str, int]
    given_labels: pd.Series | None
    findings: list[Finding]


def prepare(settings: DataSettings, frames: Frames | None = None, division: SplitStage = USUAL_DIVISION) -> Prepared:
    """`division` tells which rows will be the test rows, whose labels must not decide anything."""
    frames = frames or Frames()
    file = _read(settings, frames.train)
    if settings.test_path:
        division = SplitStage(split=division.split.model_copy(update={"test_size": 0}), seed=division.seed)
    table, used, findings = _arrange(file, settings, division)
    findings += [*file.findings, *rare_classes(table.classes, table.labels, file.roles.target)]
    if settings.test_path:
        request = ReadRequest(Path(settings.test_path).expanduser(), whole=True, frame=frames.test)
        read = {name: file.columns[name] for name in table.features}
        features, test = read_test_rows(
            request, _schema(file, table, read), file.roles, file.clock, list(table.segments), findings
        )
        table = with_test_rows(table, file.rows, features, test, findings)
    table = with_columns(table, {name: column.kind for name, column in used.items()})
    if shares := real_shares(table, settings.prevalence):
        findings.append(shares.finding)
    kinds = {name: table.kinds.get(name, "dropped") for name in file.names}
    findings = sorted([*findings, *file.source.findings], key=lambda finding: not finding.doubt)
    values = None if file.given_labels is None else LabelValues.of(file.given_labels, table.classes)
    schema = _schema(file, table, used).model_copy(update={"label_values": values})
    digest = table_digest([(settings.path, frames.train), (settings.test_path, frames.test)])
    description = describe_reading(settings, file.source, table, file.roles.target, kinds)
    return Prepared(table_name(settings.path), digest, table, schema, findings, kinds, description)


def _arrange(
    file: _TrainingFile, settings: DataSettings, division: SplitStage
) -> tuple[Table, dict[str, Column], list[Finding]]:
    """Settles which rows stay together, and then, on the training rows, which columns are used.

    The table still holds a column that was found to name its groups, for a test file to be checked against.
    """
    keep, table = file.roles.keep, training_table(file.rows, file.roles)
    columns, findings = screen_by_form(file.columns, keep)
    require_columns(columns, findings)

    def screened(rows: np.ndarray) -> dict[str, Column]:
        return screen_by_labels(columns, LeakSearch(table.labels, rows), keep)[0] or columns

    # Like stratifying, telling which rows are copies is part of drawing the split, and sees every row.
    groups, copies = group_rows(file.rows, table.labels, screened(np.arange(len(table.labels))), settings)
    table = replace(table, groups=groups)
    found, settled = Dependence(table), bool(settings.independent or file.roles.group)
    if not (settled or file.roles.time):
        named = {
            note.column: file.columns[note.column] for note in findings if note.column and note.kind == "identifier"
        }
        found = find_dependence(table, screened(training_rows(table, division.split, division.seed)), named, division)
    search = LeakSearch(table.labels, training_rows(found.table, division.split, division.seed))
    read, reasons = screen_by_labels(columns, search, keep)
    used, idle = without_group_names(read, found.identifiers, keep)
    findings += reasons + idle
    require_columns(used, findings)
    findings += column_warnings(used, search, keep, settled or bool(found.findings))
    features = as_features({name: column.values for name, column in read.items()})
    return replace(found.table, features=features), used, [*found.findings, *findings, *copies]


def _read(settings: DataSettings, frame: pd.DataFrame | None) -> _TrainingFile:
    source = _open(settings, frame)
    cells = _load(source)
    roles = find_roles(settings, source, cells)
    given_labels = _given_labels(cells[roles.target], frame, source.names.index(roles.target))
    labels, numbers, findings = _usable_rows(cells, roles, source, settings)
    groups = as_strings(tidy(cells[roles.group])) if roles.group else None
    wanted = [find_column(name, list(cells), "data.segments", Path(settings.path).name) for name in settings.segments]
    segments = pd.DataFrame({name: as_strings(tidy(cells[name])) for name in wanted})
    names, unused = [name for name in cells if name != roles.target], {roles.group, *roles.drop}
    cells = {name: cells.pop(name) for name in names if name == roles.time or name not in unused}
    declared = dict.fromkeys(roles.categorical | source.categorical, "category") | dict.fromkeys(roles.text, "text")
    declared.pop(roles.time or "", None)
    vectors = find_vectors(cells, {*declared, roles.time or ""})
    names = [part for name in names for part in (part_names(name, vectors[name]) if name in vectors else [name])]
    cells = split_vectors(cells, vectors)
    columns = type_columns(cells, declared, source, settings)
    pa.default_memory_pool().release_unused()  # Arrow would keep the room that the text took
    clock = columns.get(roles.time or "")
    times = sortable_times(clock.values, roles.time, clock.kind) if clock else None
    rows = FileRows(as_strings(labels), numbers, groups, times, segments)
    return _TrainingFile(source, roles, rows, names, without(columns, unused), clock, vectors, given_labels, findings)


def _given_labels(cells: pa.Array, frame: pd.DataFrame | None, position: int) -> pd.Series | None:
    """The label column as it came, unless it came as a file's text."""
    if frame is not None:
        return frame.iloc[:, position]
    return None if pa.types.is_string(cells.type) else cells.drop_null().to_pandas()


def _open(settings: DataSettings, frame: pd.DataFrame | None) -> Source:
    expected = [name for name in (settings.target, settings.group, settings.time) if name]
    told = settings.model_dump(include={"sheet", "encoding", "separator", "header"})
    return open_source(ReadRequest(Path(settings.path).expanduser(), expected, whole=True, frame=frame, **told))


def _load(source: Source) -> dict[str, pa.Array]:
    """Every column that has a name or a value: a separator at the end of each line makes no column."""
    chunks = dict(zip(source.names, pa.concat_tables(source.batches()).columns, strict=True))
    cells = {name: plain(chunks.pop(name)) for name in source.names}
    unnamed = [name for name in cells if name.startswith("Unnamed: ")] if source.named else source.names[-1:]
    for name in unnamed:
        if tidy(cells[name]).null_count == len(cells[name]) and len(cells) > 1:
            del cells[name]
    return cells


def _usable_rows(
    cells: dict[str, pa.Array], roles: Roles, source: Source, settings: DataSettings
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


def _schema(file: _TrainingFile, table: Table, used: dict[str, Column]) -> Schema:
    source = file.source
    return Schema(
        target=file.roles.target,
        classes=table.classes,
        kinds={name: column.kind for name, column in used.items()},
        notations={name: column.notation for name, column in used.items()},
        vectors={name: size for name, size in file.vectors.items() if used.keys() & part_names(name, size)},
        file_columns=tuple(source.names),
        named=source.named,
        headings=source.headings,
        sheet=source.sheet,
        encoding=source.encoding,
        separator=source.separator,
        reader=READER,
    )
