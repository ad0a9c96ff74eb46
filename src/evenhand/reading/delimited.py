"""CSV and its kin: how the cells are separated and quoted, and what to do with a row of another width."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, chain, islice, tee

import pyarrow as pa
import pyarrow.csv

from evenhand.reading.header import MOST_TITLE_ROWS, count_named
from evenhand.reading.layout import HEAD_ROWS, FileLayout
from evenhand.reading.likeness import stripped, usual_width
from evenhand.reading.source import ReadRequest, Source, in_batches
from evenhand.reading.text import LONGEST_LINE, TextFile

SPACES = " "
# The first wins a tie: a comma, unlike the others, is as likely to be inside a cell as between two.
SEPARATORS = ("\t", ";", "|", ",", SPACES)
UNUSED = "\x1f"  # a character that no table has
SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": SPACES, "comma": ",", "semicolon": ";"}


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str = '"'
    escape: str | None = None

    def records(self, lines: Iterable[str], strict: bool = False) -> Iterator[tuple[list[str], list[str]]]:
        """Each row's cells, with the lines that it was written on."""
        lines, copies = tee(lines)
        if self.separator == SPACES:
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        marks = {"delimiter": self.separator, "quotechar": self.quote, "escapechar": self.escape}
        reader, taken = csv.reader(lines, skipinitialspace=True, strict=strict, **marks), 0  # type: ignore[arg-type]
        for cells in reader:
            yield cells, list(islice(copies, reader.line_num - taken))
            taken = reader.line_num

    def closes_quotes(self, lines: list[str]) -> bool:
        try:
            list(self.records(lines, strict=True))
        except csv.Error:
            return False
        return True


def open_delimited(text: TextFile) -> Source:
    csv.field_size_limit(LONGEST_LINE)
    lines = list(islice(io.StringIO(text.head), 5 * HEAD_ROWS))
    dialect = _find_quoting(Dialect(_find_separator(lines, text.request)), lines)
    records = list(dialect.records(lines))
    line_numbers = accumulate((len(written) for _, written in records), initial=1)
    head = {number: cells for number, (cells, _) in zip(line_numbers, records, strict=False) if any(stripped(cells))}
    layout = FileLayout(list(head.values())[:HEAD_ROWS], text.request)
    first_line = [*head, len(lines) + 1][layout.start]
    source = layout.source(lambda: _Body(text, dialect, layout, first_line).batches())
    return replace(source, separator=dialect.separator, ends_mid_line=text.ends_mid_line)


def _find_separator(lines: list[str], request: ReadRequest) -> str:
    if request.separator:
        return SEPARATOR_NAMES.get(request.separator, request.separator)
    if request.predicting and len(request.expected) <= 2 and count_named(lines[:1], request):
        return UNUSED  # a model with one feature is given one column
    choices = dict.fromkeys([*SEPARATORS, request.usual_separator or ","])
    return max(choices, key=lambda choice: _merit(choice, lines, request))


def _merit(separator: str, lines: list[str], request: ReadRequest) -> tuple[int, float, bool]:
    """The best separator shows the expected names, or else gives the most rows one width."""
    rows = [row for row, _ in islice(Dialect(separator).records(lines), HEAD_ROWS) if any(row)]
    width = usual_width(rows)
    headers = [row[:2000] + row[-1:] for row in rows[:MOST_TITLE_ROWS] if len(row) >= max(2, width - 1)]
    named = max((count_named(row, request) for row in headers), default=0)
    if width < 2:
        return named, 0, separator == ","
    regular = sum(len(row) == width for row in rows) / len(rows)
    # Words and dates hold spaces too, so spaces must be far more regular than any other separator.
    return named, regular * (0.6 if separator == SPACES else 1), False


def _find_quoting(usual: Dialect, lines: list[str]) -> Dialect:
    sample, separator = "".join(lines), re.escape(usual.separator)
    if '"' not in sample:
        apostrophes = re.compile(f"(^|{separator} *)'[^']*'({separator}|$)")
        quoted = sum(bool(apostrophes.search(line)) for line in lines) > 0.9 * len(lines) or apostrophes.match(sample)
        return replace(usual, quote="'") if quoted else usual
    for dialect in (usual, replace(usual, escape="\\")):
        if all(dialect.closes_quotes(written) for _, written in list(dialect.records(lines))[:-1]):
            return dialect
    # Many programs write tabs with no quoting at all, and then a quotation mark is only a character.
    return replace(usual, quote=UNUSED) if usual.separator == "\t" else usual


@dataclass
class _Body:
    """One pass over the rows. Arrow parses each block that is regular, and Python's `csv` the few that are not."""

    text: TextFile
    dialect: Dialect
    layout: FileLayout
    line: int  # the number of the next one
    rows_end_early: bool = False

    def batches(self) -> Iterator[pa.Table]:
        with self.text.open() as stream:
            list(islice(stream, self.line - 1))
            for block in self.text.blocks(stream, len(self.layout.names)):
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
        last_line = block[block.rfind("\n", 0, -1) + 1 :]
        if (quoted := quote in block) and (f"{separator} {quote}" in block or last_line.count(quote) % 2):
            return None
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(content := block.encode("utf-8")),
                pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(content) + 1),
                pyarrow.csv.ParseOptions(delimiter=separator, quote_char=quoted and quote),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
            )
        except pa.ArrowInvalid:
            return None
        return None if quoted and len(table) != lines else table  # a cell that spans lines may be a quotation left open

    def _parse_irregular(self, lines: Iterable[str], end: int) -> Iterator[list[str]]:
        for cells, written in self.dialect.records(lines):
            # An open quotation swallows the lines after it, or runs to the end of the file.
            runs_on = len(written) > 1 or "".join(cells[-1:]).endswith("\n")
            is_last = not written[-1].endswith("\n")
            if (runs_on or (is_last and written[0].count('"') % 2)) and not self.dialect.closes_quotes(written):
                raise self.text.fault(self.line, "opens a quotation that is never closed. Close it, or export it again")
            if len(cells) == len(self.layout.names) or self._is_row(stripped(cells), is_last):
                yield cells
            self.line += len(written)
            if self.line >= end:
                return

    def _is_row(self, cells: list[str], is_last: bool) -> bool:
        """Whether a line with more or fewer cells than there are names belongs to the table."""
        layout, width = self.layout, len(self.layout.names)
        if not any(cells):
            return False
        if width > 1 and layout.columns.is_note(cells, layout.label_first):
            layout.note("Skipped comments or notes", f"first on line {self.line:,}")
            return False
        count = f"has {len(cells)} cells, but the table has {width} columns"
        if any(cells[width:]):
            fix = "Put quotes around a cell that holds the separator, or set data.separator"
            raise self.text.fault(self.line, f"{count}. {fix}")
        if len(cells) < width and not layout.columns.is_total(cells, self.text.request.predicting):
            self._accept_short(cells, is_last, count)
        return True

    def _accept_short(self, cells: list[str], is_last: bool, count: str) -> None:
        lacks_only_label = self.layout.names[len(cells) :] == [self.text.request.usual_target]
        is_phrase = len(cells) == 1 and " " in cells[0]
        if is_last and not (self.rows_end_early or lacks_only_label or is_phrase):
            raise self.text.fault(self.line, f"{count}, so the file seems cut off. Copy it again, or remove that line")
        if self.dialect.separator == SPACES:
            raise self.text.fault(self.line, f"{count}, and spaces do not show which is missing. Write ? in its place")
        self.rows_end_early = True
        self.layout.note("Rows that end early are filled with empty cells", f"first on line {self.line:,}")
