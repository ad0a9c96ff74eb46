"""CSV and its kin. Arrow parses each block that is regular, and Python's `csv` the few that are not."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import IO

import pyarrow as pa
import pyarrow.csv

from evenhand.errors import UserError
from evenhand.findings import Finding
from evenhand.reading import layout as layouts
from evenhand.reading.limits import LONGEST_LINE, check_shape
from evenhand.reading.source import ReadRequest, Source, table_of
from evenhand.reading.text import TextFile, read_block

SPACES = " "
# The first wins a tie: a comma, unlike the others, is as likely to be inside a cell as between two.
SEPARATORS = ("\t", ";", "|", ",", SPACES)
NO_SEPARATOR = "\x1f"
SHORT_ROWS = "Some rows end early, first on line {line}; the rest is read as empty."
SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": SPACES, "comma": ",", "semicolon": ";"}


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str = '"'  # empty where nothing is quoted
    escape: str | None = None

    def reader(self, lines: Iterable[str], strict: bool = False) -> Iterator[list[str]]:
        if self.separator == SPACES:
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        return csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote or None,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            escapechar=self.escape,
            skipinitialspace=True,
            strict=strict,
        )

    def records(self, lines: Iterable[str]) -> Iterator[tuple[list[str], list[str]]]:
        """Each row's cells, with the lines that it was written on."""
        taken: list[str] = []

        def noting() -> Iterator[str]:
            for line in lines:
                taken.append(line)
                yield line

        for cells in self.reader(noting()):
            yield cells, taken.copy()
            taken.clear()

    def closes_quotes(self, lines: list[str]) -> bool:
        try:
            list(self.reader(lines, strict=True))
        except csv.Error:
            return False
        return True


def open_delimited(text: TextFile, request: ReadRequest) -> Source:
    csv.field_size_limit(LONGEST_LINE)
    with text.open() as stream:
        lines = list(io.StringIO(read_block(stream, text.path, 500_000)))[: 5 * layouts.HEAD_ROWS]
    dialect = _find_dialect(lines, request)
    head: list[list[str]] = []
    ends, line = [0], 0
    for cells, written in dialect.records(lines):
        line += len(written)
        if any(map(str.strip, cells)) and len(head) < layouts.HEAD_ROWS:
            head.append(cells)
            ends.append(line)
    layout = layouts.find_layout(head, request)
    check_shape(text.path, text.least_lines - ends[layout.start], len(layout.names))
    findings = text.findings + layout.findings

    def batches() -> Iterator[pa.Table]:
        body = _Body(text, dialect, layout.names, findings, line=ends[layout.start])
        return layouts.data_rows(body.batches(), layout, findings)

    return Source(
        layout.names,
        batches,
        findings,
        named=layout.header is not None,
        separator=dialect.separator,
        encoding=text.encoding,
        ends_mid_line=text.ends_mid_line,
    )


def _find_dialect(lines: list[str], request: ReadRequest) -> Dialect:
    """The separator that shows the expected names, or else the one that gives most rows the same width."""
    separators = list(dict.fromkeys([*SEPARATORS, request.usual_separator or ","]))
    expected = layouts.telling_names(request)
    if request.separator:
        separators = [SEPARATOR_NAMES.get(request.separator, request.separator)]
    elif not request.whole and lines and layouts.count_named(lines[:1], expected) and len(expected) <= 2:
        separators.append(NO_SEPARATOR)  # a model with one feature is given one column

    def merit(dialect: Dialect) -> tuple[float, ...]:
        rows = [row for row in islice(dialect.reader(lines), layouts.HEAD_ROWS) if any(row)] or [[]]
        width = layouts.usual_width(rows)
        if width < 2 and dialect.separator != NO_SEPARATOR:
            return (0, 0, dialect.separator == ",")
        regular = sum(len(row) == width for row in rows) / len(rows)
        headers = [
            row for row in rows[: layouts.MOST_TITLE_ROWS] if len(row) >= width - 1 and len(row) >= min(width, 2)
        ]
        named = max((layouts.count_named(row[:2000] + row[-1:], expected) for row in headers), default=0)
        # Words and dates hold spaces too, so spaces must be far more regular than any other separator.
        return (named, regular * (0.6 if dialect.separator == SPACES else 1), 0)

    return _find_quoting(max(map(Dialect, separators), key=merit), lines)


def _find_quoting(usual: Dialect, lines: list[str]) -> Dialect:
    def closes_all(dialect: Dialect) -> bool:  # the last row of the sample may be incomplete
        return all(dialect.closes_quotes(written) for _, written in list(dialect.records(lines))[:-1])

    sample, separator = "".join(lines), re.escape(usual.separator)
    apostrophes = re.compile(f"(^|{separator} *)'[^']*'({separator}|$)")
    if '"' not in sample:
        quoted = sum(bool(apostrophes.search(line)) for line in lines) > 0.9 * len(lines) or apostrophes.match(sample)
        return replace(usual, quote="'") if quoted else usual
    if '\\"' in sample and not closes_all(usual) and closes_all(escaped := replace(usual, escape="\\")):
        return escaped
    # Many programs write tabs with no quoting at all, and then a quotation mark is only a character.
    return replace(usual, quote="") if usual.separator == "\t" and not closes_all(usual) else usual


@dataclass
class _Body:
    """One pass over the rows below the header."""

    text: TextFile
    dialect: Dialect
    names: list[str]
    findings: list[Finding]
    line: int  # how many have been read
    noted: set[str] = field(default_factory=set)

    def batches(self) -> Iterator[pa.Table]:
        with self.text.open() as stream:
            for _ in range(self.line):
                stream.readline()
            while block := read_block(stream, self.text.path):
                table = self._parse_regular(block)
                yield self._parse_irregular(block, stream) if table is None else table

    def _parse_regular(self, block: str) -> pa.Table | None:
        separator, quote = self.dialect.separator, self.dialect.quote
        quoted = bool(quote) and quote in block
        if separator == SPACES or not separator.isascii() or self.dialect.escape:
            return None
        if quoted and (f"{separator} {quote}" in block or block[block.rfind("\n", 0, -1) + 1 :].count(quote) % 2):
            return None
        content = block.encode("utf-8")
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(content),
                pyarrow.csv.ReadOptions(column_names=self.names, use_threads=False, block_size=len(content) + 1),
                pyarrow.csv.ParseOptions(delimiter=separator, quote_char=quoted and quote),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(self.names, pa.string()), check_utf8=False),
            )
        except pa.ArrowInvalid:
            return None
        lines = _count_lines(block)
        if quoted and len(table) != lines:
            return None  # a cell spans lines, which may be a quotation mark left open
        self.line += lines
        return table

    def _parse_irregular(self, block: str, stream: IO[str]) -> pa.Table:
        rows, last = [], self.line + _count_lines(block)
        # The block's last row may go on in the stream.
        for cells, written in self.dialect.records(chain(io.StringIO(block), iter(stream.readline, ""))):
            # An open quotation swallows the lines after it, or runs to the end of the file.
            at_end = not written[-1].endswith("\n") or (cells and cells[-1].endswith("\n"))
            suspect = len(written) > 1 or (at_end and written[0].count('"') % 2)
            if suspect and not self.dialect.closes_quotes(written):
                raise self._fault("opens a quotation that is never closed. Close it, or export the table again")
            if len(cells) == len(self.names) or self._fits(cells, written[-1]):
                rows.append(cells)
            self.line += len(written)
            if self.line >= last:
                break
        return table_of(rows, self.names)

    def _fits(self, cells: list[str], written: str) -> bool:
        """Whether a row of another width than the header's is data."""
        if not any(map(str.strip, cells)):
            return False
        if re.match(r"#\D|```", written) or (len(cells) == 1 and re.search(r"[^\W\d].* |^\W?\d+ \w\w", cells[0])):
            self._note("Skipped comments or notes, first on line {line}.")
            return False
        count = f"has {len(cells)} cells, but the table has {len(self.names)} columns"
        if len(cells) > len(self.names):
            if any(map(str.strip, cells[len(self.names) :])):
                raise self._fault(f"{count}. Put quotes around a cell that holds the separator, or set data.separator")
            return True
        if layouts.TOTAL.match(cells[0]):
            return True
        if not written.endswith("\n") and SHORT_ROWS not in self.noted:
            raise self._fault(f"{count}, so the file seems cut off. Copy it again, or remove that line")
        if self.dialect.separator == SPACES:
            raise self._fault(f"{count}, and spaces do not show which is missing. Write ? in an empty cell")
        self._note(SHORT_ROWS)
        return True

    def _note(self, message: str) -> None:
        finding = Finding("reading", None, message.format(line=f"{self.line + 1:,}"))
        if message not in self.noted and finding not in self.findings:
            self.findings.append(finding)
        self.noted.add(message)

    def _fault(self, problem: str) -> UserError:
        return UserError(f"Line {self.line + 1:,} of {self.text.path.name} {problem}.")


def _count_lines(block: str) -> int:
    return block.count("\n") + (not block.endswith("\n"))
