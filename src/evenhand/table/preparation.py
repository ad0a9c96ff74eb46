"""The user's file becomes one typed table, with findings about it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evenhand.findings import Finding
from evenhand.reading.source import ReadRequest
from evenhand.settings import DataSettings, SplitSettings
from evenhand.stage_settings import SplitStage
from evenhand.table.dependence.search import Dependence, find_dependence
from evenhand.table.given_test import with_test_file
from evenhand.table.grouping import find_groups, row_patterns
from evenhand.table.identity import describe_reading, table_digest, table_name
from evenhand.table.kinds import Column
from evenhand.table.label_values import LabelValues
from evenhand.table.labels import number_labels, rare_classes
from evenhand.table.leaks import LeakSearch
from evenhand.table.schema import Schema
from evenhand.table.screening import (
    column_warnings,
    require_columns,
    screen_by_form,
    screen_by_labels,
    without_group_names,
)
from evenhand.table.shares import real_shares
from evenhand.table.splitting import training_rows
from evenhand.table.table import Table, as_features
from evenhand.table.training_file import TrainingFile, read_training_file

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


def prepare(settings: DataSettings, frames: Frames | None = None, division: SplitStage = USUAL_DIVISION) -> Prepared:
    """`division` tells which rows will be the test rows, whose labels must not decide anything."""
    frames = frames or Frames()
    file = read_training_file(settings, frames.train)
    if settings.test_path:
        division = SplitStage(split=division.split.model_copy(update={"test_size": 0}), seed=division.seed)
    table, used, findings = _arrange(file, settings, division)
    findings += [*file.findings, *rare_classes(table.classes, table.labels, file.roles.target)]
    if settings.test_path:
        request = ReadRequest(Path(settings.test_path).expanduser(), whole=True, frame=frames.test)
        table, about_test = with_test_file(table, file, request)
        findings += about_test
    table = _with_columns(table, {name: column.kind for name, column in used.items()})
    if shares := real_shares(table, settings.prevalence):
        findings.append(shares.finding)
    findings = sorted([*findings, *file.source.findings], key=lambda finding: not finding.doubt)

    kinds = {name: table.kinds.get(name, "dropped") for name in file.names}
    values = None if file.given_labels is None else LabelValues.of(file.given_labels, table.classes)
    schema = file.schema(table.classes, used).model_copy(update={"label_values": values})
    digest = table_digest([(settings.path, frames.train), (settings.test_path, frames.test)])
    description = describe_reading(settings, file.source, table, file.roles.target, kinds)
    return Prepared(table_name(settings.path), digest, table, schema, findings, kinds, description)


def _arrange(
    file: TrainingFile, settings: DataSettings, division: SplitStage
) -> tuple[Table, dict[str, Column], list[Finding]]:
    """Settles which rows stay together, and then, on the training rows, which columns are used.

    The table still holds a column that was found to name its groups, for a test file to be checked against.
    """
    keep = file.roles.keep
    columns, findings = screen_by_form(file.columns, keep)
    require_columns(columns, findings)
    table, copies = _grouped_rows(file, columns, settings)
    found, settled = Dependence(table), bool(settings.independent or file.roles.group)
    if not (settled or file.roles.time):
        identifiers = {note.column for note in findings if note.kind == "identifier"}
        named = {name: column for name, column in file.columns.items() if name in identifiers}
        honest = _without_leaks(columns, table.labels, training_rows(table, division.split, division.seed), keep)
        found = find_dependence(table, honest, named, division)

    search = LeakSearch(table.labels, training_rows(found.table, division.split, division.seed))
    read, reasons = screen_by_labels(columns, search, keep)
    used, idle = without_group_names(read, found.identifiers, keep)
    findings += reasons + idle
    require_columns(used, findings)
    findings += column_warnings(used, search, keep, settled or bool(found.findings))
    features = as_features({name: column.values for name, column in read.items()})
    return replace(found.table, features=features), used, [*found.findings, *findings, *copies]


def _grouped_rows(
    file: TrainingFile, columns: dict[str, Column], settings: DataSettings
) -> tuple[Table, list[Finding]]:
    """The table, as yet with no features. Like stratifying, telling which rows are copies sees every row's label."""
    rows, roles = file.rows, file.roles
    classes, labels = number_labels(rows.labels)
    honest = _without_leaks(columns, labels, np.arange(len(labels)), roles.keep)
    patterns = row_patterns({name: column.values for name, column in honest.items()}, rows.times)
    named = None if rows.groups is None else pd.factorize(rows.groups)[0]
    groups, findings = find_groups(patterns, labels, named, settings)
    table = Table(pd.DataFrame(), {}, labels, classes, rows.numbers, groups, rows.times, None, rows.segments)
    return replace(table, group_columns=(roles.group,) if roles.group else (), time_column=roles.time), findings


def _without_leaks(
    columns: dict[str, Column], labels: np.ndarray, rows: np.ndarray, keep: set[str]
) -> dict[str, Column]:
    return screen_by_labels(columns, LeakSearch(labels, rows), keep)[0] or columns


def _with_columns(table: Table, kinds: dict[str, str]) -> Table:
    """Only these features stay. A category's stray spellings are joined in its segments too."""
    categories = {name: table.features[name] for name in table.segments if kinds.get(name) == "category"}
    segments = table.segments.assign(**categories)
    return replace(table, features=table.features[list(kinds)], kinds=kinds, segments=segments)
