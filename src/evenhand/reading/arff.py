"""Weka's ARFF, dense or sparse, and KEEL's dialect of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import pyarrow as pa

from evenhand.errors import UserError
from evenhand.reading.limits import check_shape
from evenhand.reading.names import distinct_names
from evenhand.reading.source import ReadRequest, Source, batch_rows, table_of
from evenhand.reading.text import TextFile

QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
ATTRIBUTE = re.compile(rf"@attribute\s+({QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
CELL = re.compile(rf"(?:^|,)\s*({QUOTED}|[^,]*)\s*")
SPARSE_CELL = re.compile(rf"(\d+)\s+({QUOTED}|[^,}}]*)")


@dataclass(frozen=True)
class _Header:
    names: list[str]
    zeros: list[str]  # what a sparse row means by leaving a cell out
    categorical: frozenset[str]
    target: str | None
    lines: int


def is_arff(head: str) -> bool:
    return re.search(r"^\ufeff?\s*@(relation|attribute)\s", head, re.IGNORECASE | re.MULTILINE) is not None


def open_arff(text: TextFile, request: ReadRequest) -> Source:
    header = _read_header(text)
    check_shape(text.path, 0, len(header.names))

    def batches() -> Iterator[pa.Table]:
        rows = _rows(text, header)
        while block := list(islice(rows, batch_rows(len(header.names)))):
            yield table_of(block, header.names)

    return Source(
        header.names,
        batches,
        list(text.findings),
        categorical=header.categorical,
        target=header.target,
        decimal=".",
        encoding=text.encoding,
        ends_mid_line=text.ends_mid_line,
    )


def _read_header(text: TextFile) -> _Header:
    written, kinds, output = [], [], None
    with text.open() as stream:
        for number, line in enumerate(map(str.strip, stream), 1):
            if attribute := ATTRIBUTE.match(line):
                written.append(_unquote(attribute[1]))
                kinds.append(attribute[2])
            elif declared := re.match(r"@outputs?\s+(.+)", line, re.IGNORECASE):
                output = _unquote(declared[1])
            elif line.lower().startswith("@data") and written:
                names = distinct_names(written)
                zeros = [_cells(kind.strip("{} "))[0] if kind.startswith("{") else "0" for kind in kinds]
                nominal = frozenset(name for name, kind in zip(names, kinds, strict=True) if kind.startswith("{"))
                return _Header(names, zeros, nominal, output if output in names else None, number)
    raise UserError(f"{text.path.name} has no @data section below its attributes, so it seems cut off. Copy it again.")


def _rows(text: TextFile, header: _Header) -> Iterator[list[str]]:
    with text.open() as stream:
        for number, line in islice(enumerate(map(str.strip, stream), 1), header.lines, None):
            if not line or line.startswith("%"):
                continue
            if line.startswith("{") and line.endswith("}"):
                given = {int(place): _unquote(cell) for place, cell in SPARSE_CELL.findall(line)}
                cells = [given.pop(place, zero) for place, zero in enumerate(header.zeros)] + list(given.values())
            else:
                cells = _cells(line.removesuffix(","))
            if len(cells) != len(header.names):
                raise UserError(
                    f"Line {number:,} of {text.path.name} has {len(cells)} values for {len(header.names)} attributes. "
                    "Correct it, or copy the file again if it was cut off."
                )
            yield cells


def _cells(line: str) -> list[str]:
    if "," not in line:
        return [_unquote(cell) for cell in re.findall(rf"{QUOTED}|\S+", line)] or [""]
    return [_unquote(cell) for cell in (CELL.findall(line) if "'" in line or '"' in line else line.split(","))]


def _unquote(cell: str) -> str:
    cell = cell.strip()
    if len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "'\"":
        return re.sub(r"\\(.)", lambda escape: {"n": "\n", "t": "\t", "r": "\r"}.get(escape[1], escape[1]), cell[1:-1])
    return "" if cell == "<null>" else cell
