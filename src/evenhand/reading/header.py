"""Which of a file's first rows names the columns, and which further ones only describe them."""

import re
from collections.abc import Sequence
from itertools import takewhile, zip_longest
from statistics import median

import numpy as np

from evenhand.reading.cells import fold
from evenhand.reading.likeness import COMMENT, Columns, Row, is_value, known_share, usual_width
from evenhand.reading.names import distinct_names, match_names
from evenhand.reading.source import ReadRequest

MOST_TITLE_ROWS = 50
MOST_HEADINGS = 3


def find_header(rows: Sequence[Row], request: ReadRequest) -> int | None:
    """The row that has the expected names, or else the fullest one above the data."""
    if request.header is False:
        return None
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


def find_headings(header: Row, below: Sequence[Row], columns: Columns, request: ReadRequest) -> list[Row]:
    """The rows between the names and the data: units, types, or a survey's questions and options."""
    gaps = [place for place, name in enumerate(header) if place and not name]
    label = label_place(header, request)

    def is_heading(row: Row) -> bool:
        cells, odd = dict(enumerate(row)), columns.compare(row)[1]
        names_the_gaps = bool(gaps) and all(map(cells.get, gaps))
        as_in_training = set(row) <= {"", *request.usual_headings}
        would_be_a_class = cells.get(label) in odd and (len(odd) > 1 or known_share(row) == 1)
        return columns.describes(row) or names_the_gaps or as_in_training or would_be_a_class

    headings = list(takewhile(columns.is_unlike, below[:-1][:MOST_HEADINGS]))
    while headings and not is_heading(headings[-1]):
        headings.pop()
    return headings


def name_columns(header: Row, headings: Sequence[Row], body: Sequence[Row], request: ReadRequest) -> list[str]:
    known = set(request.expected)  # a gap stays one for a model that knows the column as `Unnamed: 4`
    options = ["" if f"Unnamed: {at}" in known else cell for at, cell in enumerate(headings[0] if headings else [])]
    names, width = _completed(header, options), usual_width(body)
    if not any(any(row[len(names) :]) for row in body if len(row) == width):
        return distinct_names(names)
    missing = [""] * (width - len(names))
    # As in pandas and R, the cells that have no name are the first. The first reader wanted them all to differ.
    to_the_right = request.reader > 1 or len({row[0] for row in body}) == len(body) > 2
    return distinct_names([*missing, *header] if to_the_right else [*names, *missing])


def label_place(names: Row, request: ReadRequest) -> int:
    """Where a row that is not data would make a class. In prediction there is no such place."""
    if request.predicting:
        return -1
    return next(map(names.index, match_names(request.expected[:1], names).values()), len(names) - 1)


def count_named(row: Row, request: ReadRequest) -> int:
    """A name such as `1` could as well be a value, so it counts only where most of the names are there."""
    found = request.folded_names.intersection(map(fold, row))
    return len(found) if len(found) >= max(3, 0.75 * len(request.expected)) else sum(not is_value(n) for n in found)


def _best_named(rows: Sequence[Row], request: ReadRequest) -> int | None:
    def merit(place: int) -> tuple[int, int]:
        below = rows[place + 1] if place + 1 < len(rows) else []
        return count_named(_completed(rows[place], below), request), _count_filled(rows[place])

    return max((place for place, row in enumerate(rows) if count_named(row, request)), key=merit, default=None)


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
    return all(upper) or _completed(lower, upper) != list(lower) or len(set(lower) - {""}) < _count_filled(lower)


def _completed(upper: Row, lower: Row) -> list[str]:
    return [name or below for name, below in zip_longest(upper, lower[: len(upper)], fillvalue="")]


def _count_filled(row: Row) -> int:
    return sum(map(bool, row))
