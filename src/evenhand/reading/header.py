"""Which of a file's first rows names the columns."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from statistics import median

import numpy as np

from evenhand.reading.cells import fold
from evenhand.reading.likeness import COMMENT, Columns, Row, is_value
from evenhand.reading.source import ReadRequest

MOST_TITLE_ROWS = 50


def find_header(rows: Sequence[Row], request: ReadRequest) -> int | None:
    columns = Columns([rows[0], *(row for row in rows if row != rows[0])])  # joined files repeat the header
    enough = median(map(_count_filled, rows)) / 2
    wide = [place for place, row in enumerate(rows[:MOST_TITLE_ROWS]) if _count_filled(row) > enough] or [0]
    first_data = next((place for place in wide if columns.is_data(rows[place])), wide[0] + 1)

    # Export details above the header can pass for data, so the expected names are looked for a little further down.
    named = _best_named(rows[: first_data + 10], request)
    if named is not None and (named <= first_data or not columns.is_data(rows[named])):
        return named

    above = [place for place in wide if place < first_data] or [first_data]
    best = max(above, key=lambda place: (not COMMENT.match(rows[place][0]), len(set(rows[place]) - {""})))
    if not (request.header or _are_names(rows[best], columns, request, best == first_data)):
        return None
    return best - 1 if best and _is_upper_half(rows[best - 1], rows[best]) else best


def count_named(row: Row, request: ReadRequest) -> int:
    """A name such as `1` could as well be a value, so it counts only where most of the names are there."""
    found = request.folded_names.intersection(map(fold, row))
    return len(found) if len(found) >= max(3, 0.75 * len(request.expected)) else sum(not is_value(n) for n in found)


def completed(upper: Row, lower: Row) -> list[str]:
    return [name or below for name, below in zip_longest(upper, lower[: len(upper)], fillvalue="")]


def _best_named(rows: Sequence[Row], request: ReadRequest) -> int | None:
    merits = {
        place: (count_named(completed(row, below), request), _count_filled(row))
        for place, (row, below) in enumerate(zip(rows, [*rows[1:], []], strict=True))
        if count_named(row, request)
    }
    return max(merits, key=merits.__getitem__, default=None)


def _are_names(row: Row, columns: Columns, request: ReadRequest, like_data: bool) -> bool:
    if str(request.usual_target).startswith("column_"):  # the training file had no header, so this needs proof
        return all(row[1:]) and len(set(columns.compare(row)[1])) > 1 and not like_data
    has_all_numbers = columns.numeric and all(place < len(row) and is_value(row[place]) for place in columns.numeric)
    return not (like_data or has_all_numbers) or _are_numbered_names(row, columns)


def _are_numbered_names(row: Row, columns: Columns) -> bool:
    """Such as 0, 1, 2 from pandas, or years or wavelengths beside the label's name."""
    if len(row) > 2 and list(row) == [str(place) for place in range(len(row))]:
        return True
    numbers = [float(cell) for cell in row if re.fullmatch(r"\d+(\.\d+)?", cell)]
    steps = np.diff(numbers)
    if not (columns.compare(row)[1] and len(steps) and steps.min() > 0):
        return False
    return len(steps) >= 5 or (np.ptp(steps) == 0 and (len(steps) > 1 or 1900 < numbers[0] < 2100))


def _is_upper_half(upper: Row, lower: Row) -> bool:
    """Whether `lower` cannot name the columns alone, as a survey's options cannot. A title fills only two cells."""
    if len(upper) != len(lower) or not any(upper[2:]) or COMMENT.match(upper[0]):
        return False
    return all(upper) or completed(lower, upper) != list(lower) or len(set(lower) - {""}) < _count_filled(lower)


def _count_filled(row: Row) -> int:
    return sum(map(bool, row))
