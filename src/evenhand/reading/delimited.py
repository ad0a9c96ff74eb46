"""CSV and its kin. Arrow parses each block that is regular, and Python's `csv` the few that are not."""

import csv
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, chain, islice

import pyarrow as pa
import pyarrow.csv

from evenhand.reading.dialects import SPACES, Dialect, find_dialect
from evenhand.reading.layout import HEAD_ROWS, FileLayout, find_layout, stripped
from evenhand.reading.limits import LONGEST_LINE
from evenhand.reading.source import Source, in_batches
from evenhand.reading.text import TextFile, block_size


def open_delimited(text: TextFile) -> Source:
    csv.field_size_limit(LONGEST_LINE)
    lines = list(islice(io.StringIO(text.head), 5 * HEAD_ROWS))
    dialect = find_dialect(lines, text.request)
    records = list(dialect.records(lines))
    starts = accumulate((len(written) for _, written in records), initial=1)
    head = {start: cells for start, (cells, _) in zip(starts, records, strict=False) if any(stripped(cells))}
    layout = find_layout(list(head.values())[:HEAD_ROWS], text.request)
    first_line = [*head, len(lines) + 1][layout.start]
    source = layout.source(lambda: _Body(text, dialect, layout, first_line).batches())
    return replace(source, separator=dialect.separator, ends_mid_line=text.ends_mid_line)


@dataclass
class _Body:
    """One pass over the rows below the header."""

    text: TextFile
    dialect: Dialect
    layout: FileLayout
    line: int  # the number of the next one
    rows_end_early: bool = False

    def batches(self) -> Iterator[pa.Table]:
        with self.text.open() as stream:
            list(islice(stream, self.line - 1))
            while block := self.text.read_block(stream, block_size(len(self.layout.names))):
                lines = block.count("\n") + (not block.endswith("\n"))
                if (table := self._parse_regular(block, lines)) is not None:
                    self.line += lines
                    yield table
                else:  # the block's last row may go on in the stream
                    rows = self._parse_irregular(chain(io.StringIO(block), stream), self.line + lines)
                    yield from in_batches(rows, self.layout.names)

    def _parse_regular(self, block: str, lines: int) -> pa.Table | None:
        separator, quote, names = self.dialect.separator, self.dialect.quote, self.layout.names
        if separator == SPACES or not separator.isascii() or self.dialect.escape:
            return None
        quoted = quote if quote and quote in block else ""
        last_line = block[block.rfind("\n", 0, -1) + 1 :]
        if quoted and (f"{separator} {quoted}" in block or last_line.count(quoted) % 2):
            return None
        content = block.encode("utf-8")
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(content),
                pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(content) + 1),
                pyarrow.csv.ParseOptions(delimiter=separator, quote_char=quoted or False),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
            )
        except pa.ArrowInvalid:
            return None
        # A cell that spans lines may be a quotation mark left open.
        return None if quoted and len(table) != lines else table

    def _parse_irregular(self, lines: Iterable[str], end: int) -> Iterator[list[str]]:
        for cells, written in self.dialect.records(lines):
            if self.dialect.leaves_quote_open(cells, written):
                raise self._fault("opens a quotation that is never closed. Close it, or export the table again")
            if len(cells) == len(self.layout.names) or self._keeps_uneven(stripped(cells), written[-1]):
                yield cells
            self.line += len(written)
            if self.line >= end:
                return

    def _keeps_uneven(self, cells: list[str], written: str) -> bool:
        """Whether to keep a row that has more or fewer cells than there are names."""
        width = len(self.layout.names)
        if any(cells) and self.layout.is_note(cells):
            self.layout.note("Skipped comments or notes", f"first on line {self.line:,}")
            return False
        if any(cells[width:]):
            fix = "Put quotes around a cell that holds the separator, or set data.separator"
            raise self._fault(f"has {len(cells)} cells, but the table has {width} columns. {fix}")
        if any(cells) and len(cells) < width and not self.layout.is_total(cells):
            self._accept_short(cells, is_last=not written.endswith("\n"))
        return any(cells)

    def _accept_short(self, cells: list[str], is_last: bool) -> None:
        count = f"has {len(cells)} cells, but the table has {len(self.layout.names)} columns"
        lacks_only_label = self.layout.names[len(cells) :] == [self.text.request.usual_target]
        is_phrase = len(cells) == 1 and " " in cells[0]
        if is_last and not (self.rows_end_early or lacks_only_label or is_phrase):
            raise self._fault(f"{count}, so the file seems cut off. Copy it again, or remove that line")
        if self.dialect.separator == SPACES:
            raise self._fault(f"{count}, and spaces do not show which is missing. Write ? in an empty cell")
        self.rows_end_early = True
        self.layout.note("Rows that end early are filled with empty cells", f"first on line {self.line:,}")

    def _fault(self, problem: str) -> Exception:
        return self.text.fault(self.line, problem)
