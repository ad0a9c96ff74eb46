"""Weka's ARFF, dense or sparse, and KEEL's dialect of it."""

import re
from collections.abc import Iterator
from datetime import date

import pandas as pd
import pyarrow as pa

from evenhand.errors import UserError
from evenhand.reading.cells import tidy
from evenhand.reading.names import distinct_names
from evenhand.reading.source import ReadRequest, Source, in_batches
from evenhand.reading.text import TextFile

ARFF = re.compile(r"^[ \t]*@(relation|attribute)\s", re.IGNORECASE | re.MULTILINE)
QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
ATTRIBUTE = re.compile(rf"@attribute\s+({QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
CELL = re.compile(rf"(?:^|,)\s*({QUOTED}|[^,]*)\s*")
SPARSE_CELL = re.compile(rf"(\d+)\s+({QUOTED}|[^,}}]*)")
WEIGHT = re.compile(r"[,\s]+\{\s*([\d.eE+-]+)\s*\}$")
JAVA_FIELD = re.compile(r"'([^']*)'|([A-Za-z])\2*")
JAVA_FIELDS = {"yy": "%y", "MMM": "%b", "MMMM": "%B", "EEEE": "%A"} | {
    letter: f"%{code}" for letter, code in zip("yMdDHhmsSaEZXz", "YmdjHIMSfpazzZ", strict=True)
}


def open_arff(text: TextFile, request: ReadRequest) -> Source:
    types, target, lines = _read_header(text)
    names = list(types)
    nominal = {name: _cells(kind.strip("{} ")) for name, kind in types.items() if kind.startswith("{")}
    zeros = [nominal.get(name, ["0"])[0] for name in names]  # what a sparse row means by leaving a cell out
    dated = {name: _unquote(kind[4:]) for name, kind in types.items() if re.match(r"(?i)date\s+\S", kind)}

    def batches() -> Iterator[pa.Table]:
        for batch in in_batches(_rows(text, lines, zeros, request.predicting), names):
            for name, pattern in dated.items() if request.reader > 1 else ():
                batch = batch.set_column(names.index(name), name, _read_dates(batch[name], pattern, name))
            yield batch

    return Source(
        names,
        batches,
        categorical=frozenset(nominal),
        strings=frozenset(name for name, kind in types.items() if kind.lower() == "string"),
        target=target if target in types else None,
        decimal=".",
    )


def _read_header(text: TextFile) -> tuple[dict[str, str], str | None, int]:
    """Each attribute's type, the output that KEEL declares, and the number of lines."""
    names, types, output = [], [], None
    with text.open() as stream:
        for number, line in enumerate(map(str.strip, stream), 1):
            if attribute := ATTRIBUTE.match(line):
                names.append(_unquote(attribute[1]))
                types.append(attribute[2])
                if attribute[2].lower() == "relational":
                    raise UserError(f"{names[-1]!r} is a relational attribute. Save one flat row for each case.")
            elif declared := re.match(r"@outputs?\s+(.+)", line, re.IGNORECASE):
                output = _unquote(declared[1])
            elif line.lower().startswith("@data") and names:
                return dict(zip(distinct_names(names), types, strict=True)), output, number
    raise UserError(f"{text.path.name} has no @data section below its attributes, so it seems cut off. Copy it again.")


def _rows(text: TextFile, skip: int, zeros: list[str], predicting: bool) -> Iterator[list[str]]:
    with text.open(skip) as stream:
        for number, line in enumerate(map(str.strip, stream), skip + 1):
            if not line or line.startswith("%"):
                continue
            where = f"Line {number:,} of {text.path.name}"
            if line.endswith("}") and (weight := WEIGHT.search(line)):
                if not (predicting or re.fullmatch(r"1(\.0*)?", weight[1])):
                    raise UserError(f"{where} has the row weight {weight[1]}. Remove the weights, or repeat the rows.")
                line = line[: weight.start()]
            if line.startswith("{") and line.endswith("}"):
                given = {int(place): _unquote(cell) for place, cell in SPARSE_CELL.findall(line)}
                cells = [given.pop(place, zero) for place, zero in enumerate(zeros)] + list(given.values())
            else:
                cells = _cells(line.removesuffix(","))
            if len(cells) != len(zeros):
                fix = "Correct it, or copy the file again if it was cut off"
                raise UserError(f"{where} has {len(cells)} values for {len(zeros)} attributes. {fix}.")
            yield cells


def _read_dates(cells: pa.ChunkedArray, pattern: str, name: str) -> pa.Array:
    """`pattern` is Java's, in which a year of two digits lies at most 20 years ahead."""
    try:
        form = JAVA_FIELD.sub(lambda field: field[1] or JAVA_FIELDS.get(field[0]) or JAVA_FIELDS[field[2]], pattern)
        moments = pd.to_datetime(tidy(cells.combine_chunks()).to_pandas(), format=form, utc=True)
    except (KeyError, ValueError):
        raise UserError(f"The dates in {name!r} cannot be read as {pattern!r}. Write them as yyyy-MM-dd.") from None
    too_late = (moments.dt.year > date.today().year + 20) & ("%y" in form)
    return pa.array(moments.mask(too_late, moments - pd.DateOffset(years=100)), pa.timestamp("us"))


def _cells(line: str) -> list[str]:
    if "," not in line:
        return [_unquote(cell) for cell in re.findall(rf"{QUOTED}|\S+", line)] or [""]
    return [_unquote(cell) for cell in (CELL.findall(line) if "'" in line or '"' in line else line.split(","))]


def _unquote(cell: str) -> str:
    cell = cell.strip()
    if len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "'\"":
        return re.sub(r"\\(.)", lambda escape: {"n": "\n", "t": "\t", "r": "\r"}.get(escape[1], escape[1]), cell[1:-1])
    return "" if cell == "<null>" else cell
