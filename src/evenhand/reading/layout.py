"""Where the table is among the rows of a sheet or a text file: below titles and headings, above totals and notes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenhand.errors import UserError
from evenhand.findings import Finding, counted
from evenhand.reading.header import completed, find_header
from evenhand.reading.likeness import Columns, Row, known_share
from evenhand.reading.limits import check_shape
from evenhand.reading.names import distinct_names, match_names
from evenhand.reading.source import Batches, ReadRequest, Source

HEAD_ROWS = 200
MOST_HEADINGS = 3
MOST_FOOTER_ROWS = 10


@dataclass(frozen=True)
class FileLayout:
    names: list[str]
    start: int  # how many rows come before the data
    header: Sequence[Row]  # the row of names, if there is one, and the headings below it
    columns: Columns
    request: ReadRequest
    findings: list[Finding] = field(default_factory=list)

    def source(self, batches: Batches) -> Source:
        """`batches` gives every row from `start` on."""
        headings = self.header[1:]
        roles = dict(zip(headings[1], self.names, strict=False)) if len(headings) > 1 else {}  # as Orange writes them
        return Source(
            self.names,
            lambda: self._without_footer(map(self._without_filler, batches())),
            self.findings,
            named=bool(self.header),
            target=roles.get("class") or roles.get("c"),
            headings=tuple(dict.fromkeys(cell for row in headings for cell in row if cell)),
        )

    def note(self, what: str, where: str) -> None:
        """Once for each `what`, however many rows and passes meet it."""
        if not any(finding.message.startswith(what) for finding in self.findings):
            self.findings.append(Finding("reading", None, f"{what}, {where}."))

    def is_note(self, row: Row) -> bool:
        return len(self.names) > 1 and self.columns.is_note(row, _label_place(self.names, self.request) == 0)

    def is_total(self, row: Row) -> bool:
        return len(self.names) > 1 and self.columns.is_total(row, must_add_up=self.request.predicting)

    def skip(self, rows: Sequence[Row], where: str) -> None:
        if rows:
            first = " ".join(filter(None, rows[0]))[:40]
            self.note(f"Skipped {counted(len(rows), 'row')} {where}", f"starting {first!r}")

    def _without_filler(self, batch: pa.Table) -> pa.Table:
        """Blank rows, and the header again where files were joined."""
        for row in [[""] * len(self.names), *self.header] if len(self.names) > 1 else []:
            batch = _without(batch, row)
        return batch

    def _without_footer(self, batches: Iterator[pa.Table]) -> Iterator[pa.Table]:
        last = next(batches, pa.table({}))
        for batch in batches:
            if len(batch) <= HEAD_ROWS:  # the footer may begin in the batch before
                last = pa.concat_tables([last, batch])
            else:
                yield last
                last = batch
        columns, upwards = last.columns, range(len(last) - 1, 0, -1)[:MOST_FOOTER_ROWS]
        tail = (stripped([column[at].as_py() for column in columns]) for at in upwards)
        footer = list(takewhile(lambda row: self.is_note(row) or self.is_total(row), tail))
        self.skip(footer[::-1], "below the table")
        yield last[: len(last) - len(footer)]


def find_layout(head: Sequence[Row], request: ReadRequest) -> FileLayout:
    """`head` holds the first rows that are not blank."""
    if not head:
        raise UserError(f"{request.path.name} is empty. Export the table again.")
    rows = [stripped(row) for row in head]
    check_shape(request.path, 0, usual_width(rows))
    at = None if request.header is False else find_header(rows, request)
    if at is None:
        return _without_header(rows, request)
    below = rows[at + 1 :]
    columns = Columns([row for row in below if row != rows[at]])
    headings = _headings(rows[at], below, columns, request)
    names = _names(rows[at], headings, below[len(headings) :], request)
    layout = FileLayout(names, at + 1 + len(headings), [rows[at], *headings], columns, request)
    layout.skip(rows[:at], "above the header")
    layout.skip(headings, "below the header")
    if len(names) > len(rows[at]):
        layout.note("The header has fewer names than the rows have cells", f"so the first column is {names[0]!r}")
    return layout


def usual_width(rows: Iterable[Row]) -> int:
    widths = Counter(len(row) for row in rows)
    return max(widths, key=lambda width: (widths[width] * min(width, 3), width), default=0)


def stripped(row: Sequence[str | None]) -> list[str]:
    return [(cell or "").strip() for cell in row]


def _without_header(rows: Sequence[Row], request: ReadRequest) -> FileLayout:
    columns = Columns(rows)
    titles = list(takewhile(columns.is_note, rows[:-1]))
    layout = FileLayout([f"column_{place}" for place in range(usual_width(rows))], len(titles), [], columns, request)
    layout.note("No header row", "so columns are named by position, from column_0")
    layout.skip(titles, "above the table")
    return layout


def _label_place(names: Row, request: ReadRequest) -> int:
    """Where a row that is not data would make a class. In prediction there is no such place."""
    if request.predicting:
        return -1
    return next(map(names.index, match_names(request.expected[:1], names).values()), len(names) - 1)


def _headings(header: Row, below: Sequence[Row], columns: Columns, request: ReadRequest) -> list[Row]:
    """The rows between the names and the data: units, types, or a survey's questions and options."""
    gaps = [place for place, name in enumerate(header) if place and not name]
    label = _label_place(header, request)

    def is_heading(row: Row) -> bool:
        cells = dict(enumerate(row))
        names_the_gaps = bool(gaps) and all(map(cells.get, gaps))
        as_in_training = set(row) <= {"", *request.usual_headings}
        odd = columns.compare(row)[1]
        would_be_a_class = cells.get(label) in odd and (len(odd) > 1 or known_share(row) == 1)
        return columns.describes(row) or names_the_gaps or as_in_training or would_be_a_class

    headings = list(takewhile(columns.is_unlike, below[:-1][:MOST_HEADINGS]))
    while headings and not is_heading(headings[-1]):
        headings.pop()
    return headings


def _names(header: Row, headings: Sequence[Row], body: Sequence[Row], request: ReadRequest) -> list[str]:
    names, width = completed(header, headings[0] if headings else []), usual_width(body)
    # A gap stays one for a model that knows the column as `Unnamed: 4`.
    for place in (place for place, name in enumerate(header) if not name and f"Unnamed: {place}" in request.expected):
        names[place] = ""
    if not any(any(row[len(names) :]) for row in body if len(row) == width):
        return distinct_names(names)
    missing = [""] * (width - len(names))
    # As in pandas and R, the cells that have no name are the first. The first reader wanted them all to differ.
    to_the_right = request.reader > 1 or len({row[0] for row in body}) == len(body) > 2
    return distinct_names([*missing, *header] if to_the_right else [*names, *missing])


def _without(batch: pa.Table, row: Row) -> pa.Table:
    same = np.ones(len(batch), bool)
    for column, cell in zip(batch.itercolumns(), row, strict=False):
        same &= np.array(pc.equal(pc.utf8_trim_whitespace(column.fill_null("")), cell), bool)
        if not same.any():
            return batch
    return batch.filter(~same)
