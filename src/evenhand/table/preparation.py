"""The user's file becomes one typed table, with findings about it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evenhand.errors import UserError
from evenhand.findings import Finding
from evenhand.reading.cells import plain, tidy, values_of
from evenhand.reading.names import find_column
from evenhand.reading.opening import open_source
from evenhand.reading.source import ReadRequest, Source
from evenhand.settings import DataSettings
from evenhand.table.assembly import FileRows, assemble, read_test_rows, sortable_times
from evenhand.table.identity import describe_reading, table_digest, table_name
from evenhand.table.kinds import Column, type_columns
from evenhand.table.label_values import LabelValues
from evenhand.table.labels import check_last_label, clean_labels, rare_classes, rows_left_out
from evenhand.table.roles import Roles, find_roles
from evenhand.table.schema import Schema, as_strings
from evenhand.table.screening import screen_columns
from evenhand.table.spellings import natural_order
from evenhand.table.table import Table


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


def prepare(settings: DataSettings, frames: Frames | None = None) -> Prepared:
    frames = frames or Frames()
    source = _open(settings, frames.train)
    cells = _load(source)
    roles = find_roles(settings, source, cells)
    given_labels = _given_labels(cells[roles.target], frames.train, source.names.index(roles.target))
    labels, numbers, findings = _usable_rows(cells, roles, source, settings)
    classes = sorted(labels.unique().to_pylist(), key=natural_order)
    groups = as_strings(tidy(cells[roles.group])) if roles.group else None
    wanted = [find_column(name, list(cells), "data.segments", Path(settings.path).name) for name in settings.segments]
    segments = pd.DataFrame({name: as_strings(tidy(cells[name])) for name in wanted})
    names = [name for name in cells if name != roles.target]
    cells = {name: cells.pop(name) for name in names if name == roles.time or name not in {roles.group, *roles.drop}}
    declared = dict.fromkeys(roles.categorical | source.categorical, "category") | dict.fromkeys(roles.text, "text")
    declared.pop(roles.time or "", None)
    columns = type_columns(cells, declared, source, settings)
    clock = columns.get(roles.time or "")
    columns = {name: column for name, column in columns.items() if name not in {roles.group, *roles.drop}}
    codes = np.array(pc.index_in(labels, pa.array(classes)), np.int64)
    used, screened = screen_columns(columns, codes, roles.keep, grouped=groups is not None)
    schema = _schema(source, roles.target, classes, used)
    features = pd.DataFrame({name: column.values for name, column in used.items()}, copy=False)
    times = sortable_times(clock.values, roles.time, clock.kind) if clock else None
    rows = FileRows(features, as_strings(labels), numbers, groups, times, segments)
    findings = [*screened, *findings, *rare_classes(classes, codes, roles.target)]
    test = None
    if settings.test_path:
        path = Path(settings.test_path).expanduser()
        test = read_test_rows(ReadRequest(path, whole=True, frame=frames.test), schema, roles, clock, wanted, findings)
    table = assemble(rows, test, schema, settings.duplicates, findings)
    kinds = {name: schema.kinds.get(name, "dropped") for name in names}
    findings = sorted([*findings, *source.findings], key=lambda finding: not finding.doubt)
    values = None if given_labels is None else LabelValues.of(given_labels, table.classes)
    schema = schema.model_copy(update={"classes": table.classes, "label_values": values})
    digest = table_digest([(settings.path, frames.train), (settings.test_path, frames.test)])
    description = describe_reading(settings, source, table, roles.target, kinds)
    return Prepared(table_name(settings.path), digest, table, schema, findings, kinds, description)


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
