"""Where the table is among the rows of a sheet or a text file: below titles and headings, above totals and notes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenhand.errors import UserError
from evenhand.findings import Finding, counted
from evenhand.reading.cells import NO_VALUE, fold
from evenhand.reading.limits import check_shape
from evenhand.reading.names import distinct_names, positional_names
from evenhand.reading.source import ReadRequest

HEAD_ROWS = 200
MOST_TITLE_ROWS = 50
MOST_FOOTER_ROWS = 10
VALUE = re.compile(r"[-+(\u2212$€£¥ ]*[.,]?\d[\d.,:/ '\xa0+-]*([eET][-+]?[\d:.+-]+Z?)?[ %)$€£¥]*|-?inf")
TOTAL = re.compile(r"(grand |sub)?totals?|totale|sum|summe|gesamt|итого|合計|合计|总计|합계|총계", re.IGNORECASE)

Row = Sequence[str]


@dataclass(frozen=True)
class FileLayout:
    names: list[str]
    start: int  # how many rows come before the data
    header: Row | None
    findings: list[Finding]


class _Columns:
    """What the cells of each column are like, so that a row that is unlike them stands out."""

    def __init__(self, rows: Sequence[Row], width: int) -> None:
        self.numeric: set[int] = set()
        self.repeating: dict[int, Counter[str]] = {}
        # The last columns are sampled too, as the label may be the only telling one in a wide table.
        for place in {*range(min(width, 40)), *range(max(0, width - 10), width)}:
            cells = [row[place] for row in rows if place < len(row) and row[place].lower() not in NO_VALUE]
            body = cells[len(cells) // 2 :]
            if body and sum(map(_is_value, body)) >= 0.8 * len(body):
                self.numeric.add(place)
            elif len(set(body)) <= len(body) / 2 or len(set(cells[1:])) <= len(cells) / 2:
                self.repeating[place] = Counter(cells)

    def votes(self, row: Row) -> tuple[int, int]:
        """How many of the row's cells are like their columns, and how many are not."""
        filled = {place: cell for place, cell in enumerate(row) if cell.lower() not in NO_VALUE}
        alike = [_is_value(filled[place]) for place in self.numeric if place in filled]
        alike += [seen[filled[place]] > 1 for place, seen in self.repeating.items() if place in filled]
        return sum(alike), len(alike) - sum(alike)

    def is_data(self, row: Row) -> bool:
        alike, unlike = self.votes(row)
        return alike > unlike

    def has_only_values(self, row: Row) -> bool:
        return bool(self.numeric) and all(place < len(row) and _is_value(row[place]) for place in self.numeric)

    def is_subheading(self, row: Row) -> bool:
        words = [row[place] for place in self.numeric if place < len(row) and row[place].lower() not in NO_VALUE]
        is_rule = not "".join(row).strip("-=: ")
        # One word in an otherwise full row is more likely a slip in the data than a unit.
        telling = len(words) > 1 or (len(words) == 1 and (not all(row) or words[0][0] in "(["))
        return is_rule or (telling and self.votes(row)[0] == 0)


def find_layout(head: Sequence[Row], request: ReadRequest) -> FileLayout:
    """`head` holds the first rows that are not blank."""
    if not head:
        raise UserError(f"{request.path.name} is empty. Export the table again.")
    rows = [[cell.strip() for cell in row] for row in head]
    width = usual_width(rows)
    check_shape(request.path, 0, width)
    columns = _Columns([rows[0], *(row for row in rows if row != rows[0])], width)  # joined files repeat a header
    at = None if request.header is False else _find_header(rows, columns, request)
    if at is None:
        start = next((place for place, row in enumerate(rows) if columns.votes(row)[0] or all(_padded(row, width))), 0)
        unnamed = Finding("reading", None, "No header row, so columns are named by position, from column_0.")
        return FileLayout(positional_names(width), start, None, [unnamed, *_skipped(rows[:start], "above the table")])
    names, start = list(rows[at]), at + 1
    while start < min(at + 3, len(rows) - 2) and columns.is_subheading(rows[start]):
        below = _padded(rows[start], len(names))
        names, start = [name or below[place] for place, name in enumerate(names)], start + 1
    body = rows[start:]
    if len(names) == width - 1 and _has_row_names(body, width):
        names.insert(0, "")
    elif not any(any(row[len(names) :]) for row in body):
        width = len(names)
    names += [""] * (width - len(names))
    findings = _skipped(rows[:at], "above the header") + _skipped(rows[at + 1 : start], "below the header")
    return FileLayout(distinct_names(names), start, rows[at], findings)


def usual_width(rows: Iterable[Row]) -> int:
    widths = Counter(len(row) for row in rows)
    return max(widths, key=lambda width: (widths[width] * min(width, 3), width))


def count_named(row: Row, expected: set[str]) -> int:
    return len(expected.intersection(fold(cell) for cell in row)) if expected else 0


def telling_names(request: ReadRequest) -> set[str]:
    """A name such as `1` could as well be a value."""
    return {fold(name) for name in request.expected if not _is_value(name)}


def _find_header(rows: Sequence[Row], columns: _Columns, request: ReadRequest) -> int | None:
    filled = [sum(map(bool, row)) for row in rows]
    enough = median(filled) / 2
    top = range(min(len(rows), MOST_TITLE_ROWS))
    wide = [place for place in top if filled[place] > enough] or [0]
    first_data = next((place for place in wide if columns.is_data(rows[place])), wide[0] + 1)
    expected = telling_names(request)
    # Export details above the header can pass for data, so a known name is looked for a little further down.
    named = {place: count_named(rows[place], expected) for place in top[: first_data + 10]}
    if candidates := [place for place, count in named.items() if count and (place in wide or count > 1)]:
        best = max(candidates, key=lambda place: (named[place], filled[place]))
        if best <= first_data or not columns.is_data(rows[best]):
            return best
    if len(names := set(request.expected)) > 3:  # enough for names that are numbers to be no coincidence
        for place in top[: first_data + 1]:
            if len(names.intersection(rows[place])) >= 0.75 * len(names):
                return place
    above = [place for place in wide if place < first_data] or [first_data]
    best = max(above, key=lambda place: (not rows[place][0].startswith("# "), len(set(rows[place]) - {""})))
    is_data = best == first_data or columns.has_only_values(rows[best])
    return best if request.header or not is_data or _has_numbers_for_names(rows[best], columns) else None


def _has_numbers_for_names(row: Row, columns: _Columns) -> bool:
    """Such as 0, 1, 2 from pandas, or years or wavelengths beside the label's name."""
    if len(row) > 2 and list(row) == [str(place) for place in range(len(row))]:
        return True
    numbers = [float(cell) for cell in row if re.fullmatch(r"\d+(\.\d+)?", cell)]
    steps = np.diff(numbers)
    if not (columns.votes(row)[1] and len(steps) and steps.min() > 0):
        return False
    return len(steps) >= 5 or (np.ptp(steps) == 0 and (len(steps) > 1 or 1900 < numbers[0] < 2100))


def _has_row_names(body: Sequence[Row], width: int) -> bool:
    """R writes a name before each row, and no heading above those names."""
    full = all(len(row) == width for row in body) and any(row[-1] for row in body)
    return full and len({row[0] for row in body}) == len(body) > 2


def _padded(row: Row, width: int) -> Row:
    return [*row, *[""] * (width - len(row))]


def _is_value(cell: str) -> bool:
    return VALUE.fullmatch(cell) is not None


def _skipped(rows: Sequence[Row], where: str) -> list[Finding]:
    if not rows:
        return []
    first = " ".join(filter(None, rows[0]))[:40]
    return [Finding("reading", None, f"Skipped {counted(len(rows), 'row')} {where}, starting {first!r}.")]


def data_rows(batches: Iterable[pa.Table], layout: FileLayout, findings: list[Finding]) -> Iterator[pa.Table]:
    """The batches without blank rows, repeats of the header, and the totals and notes at the end."""
    held = None
    for batch in batches:
        if len(layout.names) > 1:
            batch = _without(batch, [""] * len(layout.names))
            batch = _without(batch, layout.header) if layout.header else batch
        if held is not None and len(batch) <= HEAD_ROWS:
            batch = pa.concat_tables([held, batch])
        elif held is not None:
            yield held
        held = batch
    if held is not None:
        footer = _footer(held)
        findings += [finding for finding in _skipped(footer, "below the table") if finding not in findings]
        yield held[: len(held) - len(footer)]


def _without(batch: pa.Table, row: Row) -> pa.Table:
    same = np.ones(len(batch), bool)
    for column, cell in zip(batch.columns, row, strict=False):
        same &= np.array(pc.equal(pc.utf8_trim_whitespace(column.fill_null("")), cell), bool)
        if not same.any():
            return batch
    return batch.filter(~same)


def _footer(batch: pa.Table) -> list[Row]:
    tail = [column.to_pylist() for column in batch[-MOST_FOOTER_ROWS:].columns]
    rows: list[Row] = [[(cell or "").strip() for cell in row] for row in zip(*tail, strict=True)]
    start = len(rows)
    while start > 2 and _is_footer(rows[start - 1], batch):
        start -= 1
    return rows[start:]


def _is_footer(row: Row, batch: pa.Table) -> bool:
    filled = [(place, cell) for place, cell in enumerate(row) if cell]
    if not filled:
        return False
    (place, first), rest = filled[0], [cell for _, cell in filled[1:]]
    is_total = TOTAL.fullmatch(first.rstrip(": ")) and all(_is_value(c) or c.lower() in NO_VALUE for c in rest)
    if not (is_total or (place == 0 and not rest and len(row) > 2 and _is_note(first))):
        return False
    above = [(cell or "").strip() for cell in batch.column(place)[-HEAD_ROWS:].to_pylist()]
    return (
        above.count(first) == 1 if is_total else not any(map(_is_note, above[: max(2, len(above) - MOST_FOOTER_ROWS)]))
    )


def _is_note(cell: str) -> bool:
    """Words such as `Source: the 2024 survey`, rather than the first cell of a row."""
    return not _is_value(cell) and re.search(r"^[`(*]|^# |: |\S+ \S+ \S+ \S|^\d+ (rows|records)", cell) is not None
