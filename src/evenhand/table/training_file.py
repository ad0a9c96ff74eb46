"""The training file, read and typed. Nothing is decided by its labels yet."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from evenhand.errors import UserError
from evenhand.findings import Finding, counted
from evenhand.reading.cells import plain, tidy, values_of
from evenhand.reading.names import find_column
from evenhand.reading.opening import open_source
from evenhand.reading.source import READER, ReadRequest, Source
from evenhand.settings import DataSettings
from evenhand.table.kinds import Column, type_columns
from evenhand.table.labels import check_last_label, clean_labels, rows_left_out
from evenhand.table.notation import as_strings
from evenhand.table.roles import Roles, find_roles
from evenhand.table.schema import Schema
from evenhand.table.screening import without
from evenhand.table.vectors import find_vectors, part_names, split_vectors


@dataclass(frozen=True)
class FileRows:
    """What is known of one file's usable rows, besides their features."""

    labels: pd.Series
    numbers: np.ndarray
    groups: pd.Series | None
    times: np.ndarray | None
    segments: pd.DataFrame


@dataclass(frozen=True)
class TrainingFile:
    source: Source
    roles: Roles
    rows: FileRows
    names: list[str]  # of every column but the label
    columns: dict[str, Column]  # those that the settings allow as features
    clock: Column | None
    vectors: dict[str, int]
    given_labels: pd.Series | None
    findings: list[Finding]

    def schema(self, classes: list[str], used: dict[str, Column]) -> Schema:
        return Schema(
            target=self.roles.target,
            classes=classes,
            kinds={name: column.kind for name, column in used.items()},
            notations={name: column.notation for name, column in used.items()},
            vectors={name: size for name, size in self.vectors.items() if used.keys() & part_names(name, size)},
            file_columns=tuple(self.source.names),
            named=self.source.named,
            headings=self.source.headings,
            sheet=self.source.sheet,
            encoding=self.source.encoding,
            separator=self.source.separator,
            reader=READER,
        )


def read_training_file(settings: DataSettings, frame: pd.DataFrame | None) -> TrainingFile:
    source = _open(settings, frame)
    cells = _load(source)
    roles = find_roles(settings, source, cells)
    given_labels = _given_labels(cells[roles.target], frame, source.names.index(roles.target))
    labels, numbers, findings = _usable_rows(cells, roles, source, settings)
    groups = as_strings(tidy(cells[roles.group])) if roles.group else None
    segments = _segments(cells, settings)

    names, unused = [name for name in cells if name != roles.target], {roles.group, *roles.drop}
    cells = {name: cells.pop(name) for name in names if name == roles.time or name not in unused}
    declared = _declared_kinds(roles, source)
    vectors = find_vectors(cells, {*declared, roles.time or ""})
    names = [part for name in names for part in (part_names(name, vectors[name]) if name in vectors else [name])]
    cells = split_vectors(cells, vectors)
    columns = type_columns(cells, declared, source, settings)
    pa.default_memory_pool().release_unused()  # Arrow would keep the room that the text took

    clock = columns.get(roles.time or "")
    times = sortable_times(clock.values, roles.time, clock.kind) if clock else None
    rows = FileRows(as_strings(labels), numbers, groups, times, segments)
    return TrainingFile(source, roles, rows, names, without(columns, unused), clock, vectors, given_labels, findings)


def sortable_times(values: np.ndarray | pd.Series, name: str | None, kind: str) -> np.ndarray:
    if kind not in ("number", "date"):
        words = pd.Series(values)
        if words.str.fullmatch(r"\d+|\d{4}[-/ ]?(Q\d|W\d\d)").all():  # these sort as they read
            return words.str.replace(r"\D", "", regex=True).astype(float).to_numpy()
        raise UserError(f"data.time needs dates or numbers, but {name!r} holds values such as {words.iloc[0]!r}.")
    if unread := int(pd.isna(values).sum()):
        raise UserError(f"{name!r} has {counted(unread, 'cell')} with no {kind} to order by. Correct or empty them.")
    return np.asarray(values).astype(np.int64 if kind == "date" else float)


def _segments(cells: dict[str, pa.Array], settings: DataSettings) -> pd.DataFrame:
    names = [find_column(name, list(cells), "data.segments", Path(settings.path).name) for name in settings.segments]
    return pd.DataFrame({name: as_strings(tidy(cells[name])) for name in names})


def _declared_kinds(roles: Roles, source: Source) -> dict[str, str]:
    """The time column must be read as dates or numbers, whatever is declared."""
    kinds = dict.fromkeys(roles.categorical | source.categorical, "category") | dict.fromkeys(roles.text, "text")
    return without(kinds, [roles.time])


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
