"""Weka's ARFF, dense or sparse, and KEEL's dialect of it."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import islice, takewhile

import pandas as pd
import pyarrow as pa

from evenhand.errors import UserError
from evenhand.reading.cells import tidy
from evenhand.reading.names import distinct_names
from evenhand.reading.source import Source, in_batches
from evenhand.reading.text import TextFile

ARFF = re.compile(r"^[ \t]*@(relation|attribute)\s", re.IGNORECASE | re.MULTILINE)
DATA = re.compile("@data", re.IGNORECASE)
QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
ATTRIBUTE = re.compile(rf"@attribute\s+({QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
CELL = re.compile(rf"(?:^|,)\s*({QUOTED}|[^,]*)\s*")
SPARSE_CELL = re.compile(rf"(\d+)\s+({QUOTED}|[^,}}]*)")
WEIGHT = re.compile(r"[,\s]+\{\s*([\d.eE+-]+)\s*\}$")
JAVA_FIELD = re.compile(r"'([^']*)'|([A-Za-z])\2*")
JAVA_FIELDS = {"yy": "%y", "MMM": "%b", "MMMM": "%B", "EEEE": "%A"} | {
    letter: f"%{code}" for letter, code in zip("yMdDHhmsSaEZXz", "YmdjHIMSfpazzZ", strict=True)
}


def open_arff(text: TextFile) -> Source:
    header = [line for _, line in takewhile(lambda numbered: not DATA.match(numbered[1]), text.lines())]
    attributes = [attribute for line in header if (attribute := ATTRIBUTE.match(line))]
    names = distinct_names(_unquote(attribute[1]) for attribute in attributes)
    types = dict(zip(names, (attribute[2] for attribute in attributes), strict=True))
    outputs = [_unquote(output[1]) for line in header if (output := re.match(r"(?i)@outputs?\s+(.+)", line))]
    if nested := [name for name in names if types[name].lower() == "relational"]:
        raise UserError(f"{nested[0]!r} is a relational attribute. Save one flat row for each case.")
    nominal = {name: _cells(kind.strip("{} ")) for name, kind in types.items() if kind.startswith("{")}
    zeros = [nominal.get(name, ["0"])[0] for name in names]  # what a sparse row means by leaving a cell out
    dated = {name: _unquote(kind[4:]) for name, kind in types.items() if re.match(r"(?i)date\s+\S", kind)}

    def batches() -> Iterator[pa.Table]:
        lines = islice(text.lines(), len(header), None)
        if next(lines, None) is None:
            raise UserError(f"{text.name} has no @data section, so it seems cut off. Copy it again.")
        for batch in in_batches((_row(line, at, zeros, text) for at, line in lines if line[0] != "%"), names):
            for name, pattern in dated.items() if text.request.reader > 1 else ():
                batch = batch.set_column(names.index(name), name, _read_dates(batch[name], pattern, name))
            yield batch

    target = next((name for name in outputs if name in types), None)
    return Source(
        names, batches, categorical=frozenset(nominal), target=target, decimal=".", ends_mid_line=text.ends_mid_line
    )


def _row(line: str, number: int, zeros: list[str], text: TextFile) -> list[str]:
    if line.endswith("}") and (weight := WEIGHT.search(line)):
        if not (text.request.predicting or re.fullmatch(r"1(\.0*)?", weight[1])):
            raise text.fault(number, f"has the row weight {weight[1]}. Remove the weights, or repeat the rows")
        line = line[: weight.start()]
    if line.startswith("{") and line.endswith("}"):
        given = {int(place): _unquote(cell) for place, cell in SPARSE_CELL.findall(line)}
        cells = [given.pop(place, zero) for place, zero in enumerate(zeros)] + list(given.values())
    else:
        cells = _cells(line.removesuffix(","))
    if len(cells) != len(zeros):
        fix = "Correct it, or copy the file again if it was cut off"
        raise text.fault(number, f"has {len(cells)} values for {len(zeros)} attributes. {fix}")
    return cells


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
