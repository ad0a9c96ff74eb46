"""How a text file separates and quotes its cells."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice, tee

from evenhand.reading.header import MOST_TITLE_ROWS, count_named
from evenhand.reading.layout import HEAD_ROWS, usual_width
from evenhand.reading.source import ReadRequest

SPACES = " "
# The first wins a tie: a comma, unlike the others, is as likely to be inside a cell as between two.
SEPARATORS = ("\t", ";", "|", ",", SPACES)
NO_SEPARATOR = "\x1f"
SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": SPACES, "comma": ",", "semicolon": ";"}


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str | None = '"'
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

    def leaves_quote_open(self, cells: list[str], written: list[str]) -> bool:
        """An open quotation swallows the lines after it, or runs to the end of the file."""
        runs_on = len(written) > 1 or "".join(cells[-1:]).endswith("\n")
        is_cut = not written[-1].endswith("\n") and written[0].count('"') % 2 == 1
        return (runs_on or is_cut) and not self.closes_quotes(written)


def find_dialect(lines: list[str], request: ReadRequest) -> Dialect:
    if request.separator:
        separator = SEPARATOR_NAMES.get(request.separator, request.separator)
    elif request.predicting and len(request.expected) <= 2 and count_named(lines[:1], request):
        separator = NO_SEPARATOR  # a model with one feature is given one column
    else:
        choices = dict.fromkeys([*SEPARATORS, request.usual_separator or ","])
        separator = max(choices, key=lambda choice: _merit(choice, lines, request))
    return _with_quoting(Dialect(separator), lines)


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


def _with_quoting(usual: Dialect, lines: list[str]) -> Dialect:
    def closes_all(dialect: Dialect) -> bool:  # the last row of the sample may be incomplete
        return all(dialect.closes_quotes(written) for _, written in list(dialect.records(lines))[:-1])

    sample, separator = "".join(lines), re.escape(usual.separator)
    if '"' not in sample:
        apostrophes = re.compile(f"(^|{separator} *)'[^']*'({separator}|$)")
        quoted = sum(bool(apostrophes.search(line)) for line in lines) > 0.9 * len(lines) or apostrophes.match(sample)
        return replace(usual, quote="'") if quoted else usual
    if closes_all(usual):
        return usual
    if '\\"' in sample and closes_all(escaped := replace(usual, escape="\\")):
        return escaped
    # Many programs write tabs with no quoting at all, and then a quotation mark is only a character.
    return replace(usual, quote=None) if usual.separator == "\t" else usual
