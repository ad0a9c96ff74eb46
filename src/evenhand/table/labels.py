"""The label column: its classes, as the user wrote them, and what is worth saying about them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from evenhand.errors import UserError
from evenhand.findings import Finding, counted, listed
from evenhand.reading.cells import NO_VALUE, tidy, values_of
from evenhand.reading.numbers import read_written
from evenhand.reading.source import MOST_CLASSES
from evenhand.table.spellings import count_values, is_stray, natural_order, other_spellings, respell

RARE = 5
MOST_NAMED_RARE = 10


def clean_labels(cells: pa.Array, name: str, label_case: str, declared: bool) -> tuple[pa.Array, list[Finding]]:
    """Each row's label, or null. `declared` says that the values are classes, however much they look like amounts."""
    text = tidy(cells)
    _check_classes(text, name, declared)
    counts = count_values(text)
    joined = {} if label_case == "keep" else other_spellings(counts)
    findings = []
    for value, usual in joined.items():
        if label_case == "auto" and not is_stray(value, usual, counts):
            raise UserError(
                f"{name!r} has both {usual!r} ({counted(counts[usual], 'row')}) and {value!r} ({counts[value]:,}). "
                "Set data.label_case to merge if they are one class, or to keep if they are two."
            )
        message = f"The label {value!r} ({counted(counts[value], 'row')}) is read as {usual!r}."
        findings.append(Finding("spelling", name, message))
    if len(counts) - len(joined) < 2:
        raise UserError(
            f"{name!r} has only one class, {next(iter(counts))!r}, so there is nothing to tell apart. "
            "Set data.target to a column with two or more, or add rows of another class."
        )
    words = [value for value in counts if not value.lstrip("-").replace(".", "").isdigit()]
    if len(words) == 1 and words[0].lower() in NO_VALUE and len(counts) > 2:
        message = f"The label {words[0]!r} is kept as a class. If it means that there is no label, empty those cells."
        findings.append(Finding("label", name, message, doubt=True))
    return respell(text, joined), findings


def _check_classes(text: pa.Array, name: str, declared: bool) -> None:
    values, counts = text.drop_null().value_counts().flatten()
    if not len(values):
        raise UserError(f"{name!r} is empty, so no row has a label. Set data.target to the label column.")
    sizes = np.array(counts)
    scattered = len(values) > 10 and sizes[sizes <= 2].sum() > sizes.sum() / 2
    numbers = read_written(values_of(values[:10_000]))
    numbers = numbers[np.isfinite(numbers)]
    fix = "Set data.target to the label column"
    if not declared and len(numbers) >= 0.9 * min(len(values), 10_000):
        fractional = (numbers % 1 != 0).any() and (len(values) > 20 or sizes.max() == 1)
        sparse = len(values) > 100 and np.ptp(numbers) >= 1.05 * len(values)  # class codes leave few gaps
        if scattered or fractional or sparse:
            raise UserError(
                f"{name!r} looks continuous: it holds {len(values):,} different numbers, not classes. "
                f"{fix}, or cut this one into ranges. If the numbers are classes, name it in data.categorical."
            )
    if not declared and scattered:
        raise UserError(f"{name!r} has {len(values):,} different values, too many for classes. {fix}.")
    if len(values) > MOST_CLASSES:
        raise UserError(
            f"{name!r} has {len(values):,} classes, over the limit of {MOST_CLASSES:,}. {fix}, or join some."
        )


def number_labels(labels: pd.Series) -> tuple[list[str], np.ndarray]:
    """The classes, and each row's place among them."""
    classes = sorted(labels.unique(), key=natural_order)
    return classes, pd.Index(classes).get_indexer(labels).astype(np.int64)


def check_last_label(text: pa.Array, file: str) -> None:
    """A file that is cut off inside its last label would otherwise gain a class."""
    last, counts = text[-1].as_py(), count_values(text)
    if last and counts[last] == 1 and not last.isdigit():
        for label, count in counts.items():
            if count > 1 and label.startswith(last) and label[len(last)].isalnum():
                raise UserError(
                    f"{file} ends in {last!r}, the start of the label {label!r}, so it seems cut off. "
                    "Copy it again, or end the last line with a line break if it is complete."
                )


def rows_left_out(rows: np.ndarray, kind: str, column: str, reason: str, total: int) -> list[Finding]:
    if not len(rows):
        return []
    where = f"{'row' if len(rows) == 1 else 'rows'} {listed(rows, 10)}, counting from 0"
    return [Finding(kind, column, f"Left out {counted(len(rows), 'row')} {reason}: {where}.", len(rows) > total / 5)]


def rare_classes(classes: Sequence[str], labels: np.ndarray, target: str) -> list[Finding]:
    counts = np.bincount(labels, minlength=len(classes))
    rare = [index for index in np.argsort(counts, kind="stable") if 0 < counts[index] <= RARE]
    limits = {
        1: "It can be learned or scored but never both, so its recall will be 0",
        2: "Each is scored by a model that saw at most one, so its scores say little",
    }
    findings = []
    for index in rare[:MOST_NAMED_RARE]:
        limit = limits.get(counts[index], "One row more or less right moves its recall a lot, so its scores are rough")
        message = f"Class {classes[index]!r} has only {counted(counts[index], 'row')}. {limit}."
        findings.append(Finding("rare_class", target, message))
    if rest := [repr(classes[index]) for index in rare[MOST_NAMED_RARE:]]:
        findings.append(Finding("rare_class", target, f"More classes with {RARE} rows or fewer: {listed(rest, 20)}."))
    return findings
