"""What every reader is told, what it gives back, and the largest table that training takes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, zip_longest
from pathlib import Path

import pandas as pd
import pyarrow as pa

from evenhand.errors import UserError
from evenhand.findings import Finding
from evenhand.reading.cells import fold

MOST_ROWS = 5_000_000  # prediction streams, so it takes any number
MOST_COLUMNS = 25_000
MOST_CELLS = 100_000_000
MOST_CLASSES = 1_000
MOST_BYTES = 2_000_000_000  # once unpacked
BATCH_CELLS = 1_000_000
READER = 2  # a model keeps the number that it was trained with, so that its files go on being read the same way

Batches = Callable[[], Iterator[pa.Table]]  # each call starts from the first row


@dataclass(frozen=True)
class ReadRequest:
    path: Path
    expected: Sequence[str] = ()  # names that show which row is the header
    whole: bool = False  # the table will be held in memory, so the limits apply
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header: bool | None = None
    usual_sheet: str | None = None  # those of the training file, for a file that does not settle them itself
    usual_encoding: str | None = None
    usual_separator: str | None = None
    usual_target: str | None = None
    usual_headings: Sequence[str] = ()
    reader: int = READER
    frame: pd.DataFrame | None = None  # a table in memory, which `path` then only names

    @property
    def predicting(self) -> bool:
        """Whether the rows are for a model that is already trained."""
        return self.usual_target is not None or not self.whole

    @cached_property
    def folded_names(self) -> frozenset[str]:
        return frozenset(map(fold, self.expected))


@dataclass(frozen=True)
class Source:
    names: list[str]
    batches: Batches
    findings: list[Finding] = field(default_factory=list)  # complete once the batches have been read
    named: bool = True
    categorical: frozenset[str] = frozenset()  # as the file itself declares
    strings: frozenset[str] = frozenset()  # declared to be strings, however much they look like numbers
    target: str | None = None
    decimal: str | None = None  # that of the format's own numbers, as against those typed as text
    separator: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    ends_mid_line: bool = False
    headings: tuple[str, ...] = ()  # the cells of the rows between the names and the data, such as units


def in_batches(rows: Iterator[Sequence[str | None]], names: list[str]) -> Iterator[pa.Table]:
    """Rows of text as tables. Short rows are padded."""
    while block := list(islice(rows, batch_rows(len(names)))):
        columns = [pa.array(column, pa.string()) for column in zip_longest(*block)][: len(names)]
        yield pa.table(columns + [pa.nulls(len(block), pa.string())] * (len(names) - len(columns)), names=names)


def batch_rows(width: int) -> int:
    return max(250, min(50_000, BATCH_CELLS // max(width, 1)))


def check_limits(path: Path, rows: int = 0, columns: int = 0, size: int = 0) -> None:
    for count, most, noun, fix in (
        (size, MOST_BYTES, "bytes unpacked", "Use a sample of its rows"),
        (columns, MOST_COLUMNS, "columns", "Save it with fewer columns"),
        (rows, MOST_ROWS, "rows", "Use a sample of its rows"),
        (rows * columns, MOST_CELLS, "cells", "Use a sample of its rows, or fewer columns"),
    ):
        if count > most:
            raise UserError(f"{path.name} is over the limit of {most:,} {noun}. {fix}.")
