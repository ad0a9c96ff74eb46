"""Where the table is among the rows of a sheet or a text file: below titles and headings, above totals and notes."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenhand.errors import UserError
from evenhand.findings import Finding, counted
from evenhand.reading.header import find_header, find_headings, label_place, name_columns
from evenhand.reading.likeness import Columns, Row, stripped, usual_width
from evenhand.reading.source import Batches, ReadRequest, Source, check_limits

HEAD_ROWS = 200
MOST_FOOTER_ROWS = 10


class FileLayout:
    def __init__(self, head: Sequence[Row], request: ReadRequest) -> None:
        """`head` holds the first rows that are not blank."""
        if not head:
            raise UserError(f"{request.path.name} is empty. Export the table again.")
        rows = [stripped(row) for row in head]
        check_limits(request.path, columns=usual_width(rows))
        self.request = request
        self.findings: list[Finding] = []
        self.header: list[Row] = []  # the row of names, if there is one, and the headings below it
        if (at := find_header(rows, request)) is None:
            self._start_without_header(rows)
        else:
            self._start_below(rows[:at], rows[at], rows[at + 1 :])
        self.label_first = label_place(self.names, request) == 0

    def _start_without_header(self, rows: Sequence[Row]) -> None:
        self.columns = Columns(rows)
        titles = list(takewhile(self.columns.is_note, rows[:-1]))
        self.start = len(titles)  # how many rows come before the data
        self.names = [f"column_{place}" for place in range(usual_width(rows))]
        self.note("No header row", "so columns are named by position, from column_0")
        self._note_skipped(titles, "above the table")

    def _start_below(self, titles: Sequence[Row], header: Row, below: Sequence[Row]) -> None:
        self.columns = Columns([row for row in below if row != header])
        headings = find_headings(header, below, self.columns, self.request)
        self.header = [header, *headings]
        self.start = len(titles) + len(self.header)
        self.names = name_columns(header, headings, below[len(headings) :], self.request)
        self._note_skipped(titles, "above the header")
        self._note_skipped(headings, "below the header")
        if len(self.names) > len(header):
            outcome = f"so the first column is {self.names[0]!r}"
            self.note("The header has fewer names than the rows have cells", outcome)

    def source(self, batches: Batches) -> Source:
        """`batches` gives every row from `start` on."""
        roles = dict(zip(self.header[2], self.names, strict=False)) if len(self.header) > 2 else {}  # Orange's
        return Source(
            self.names,
            lambda: self._without_footer(map(self._without_filler, batches())) if len(self.names) > 1 else batches(),
            self.findings,
            named=bool(self.header),
            target=roles.get("class") or roles.get("c"),
            headings=tuple(dict.fromkeys(cell for row in self.header[1:] for cell in row if cell)),
        )

    def note(self, what: str, where: str) -> None:
        """Once for each `what`, however many rows and passes meet it."""
        if not any(finding.message.startswith(what) for finding in self.findings):
            self.findings.append(Finding("reading", None, f"{what}, {where}."))

    def _note_skipped(self, rows: Sequence[Row], where: str) -> None:
        if rows:
            first = " ".join(filter(None, rows[0]))[:40]
            self.note(f"Skipped {counted(len(rows), 'row')} {where}", f"starting {first!r}")

    def _without_filler(self, batch: pa.Table) -> pa.Table:
        """Blank rows, and the header again where files were joined."""
        for row in [[""] * len(self.names), *self.header]:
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
        upwards = range(len(last) - 1, 0, -1)[:MOST_FOOTER_ROWS]
        tail = (stripped([column[at].as_py() for column in last.columns]) for at in upwards)
        footer = list(takewhile(self._is_footer, tail))
        self._note_skipped(footer[::-1], "below the table")
        yield last[: len(last) - len(footer)]

    def _is_footer(self, row: Row) -> bool:
        return self.columns.is_note(row, self.label_first) or self.columns.is_total(row, self.request.predicting)


def _without(batch: pa.Table, row: Row) -> pa.Table:
    same = np.ones(len(batch), bool)
    for column, cell in zip(batch.itercolumns(), row, strict=False):
        same &= np.array(pc.equal(pc.utf8_trim_whitespace(column.fill_null("")), cell), bool)
        if not same.any():
            return batch
    return batch.filter(~same)
