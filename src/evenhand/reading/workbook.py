"""Excel and OpenDocument workbooks."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import IO

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from evenhand.errors import UserError, suggest
from evenhand.findings import Finding
from evenhand.reading.cells import spell
from evenhand.reading.header import MOST_TITLE_ROWS, count_named
from evenhand.reading.layout import HEAD_ROWS, find_layout
from evenhand.reading.limits import check_shape, check_size
from evenhand.reading.source import ReadRequest, Source, in_batches

DECLARED_CORNER = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')
FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*><(?:v|is|f)\b')


def is_workbook(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(4)
    if start != b"PK\x03\x04":
        return start == b"\xd0\xcf\x11\xe0"
    with zipfile.ZipFile(path) as archive:
        return any(name.startswith("xl/") or name == "content.xml" for name in archive.namelist())


def open_workbook(request: ReadRequest) -> Source:
    path = request.path
    _check_extent(path)
    try:
        # From the open file, the format is told by the content and not by the extension.
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            sheet, findings = _choose_sheet(workbook, request)
    except CalamineError as error:
        raise UserError(f"{path.name} is damaged, locked or not a workbook ({error}). Save it again.") from None
    layout = find_layout(list(islice(_rows(sheet), HEAD_ROWS)), request)
    layout.findings.extend(findings)
    source = layout.source(lambda: in_batches(islice(_rows(sheet), layout.start, None), layout.names))
    return replace(source, decimal=".", sheet=sheet.name)


def _rows(sheet: CalamineSheet) -> Iterator[list[str]]:
    if sheet.start is None:
        return
    for values in sheet.iter_rows():
        row = [spell(value) or "" for value in values]
        if any(map(str.strip, row)):
            yield row


def _choose_sheet(workbook: CalamineWorkbook, request: ReadRequest) -> tuple[CalamineSheet, list[Finding]]:
    names = workbook.sheet_names
    if request.sheet is not None:
        if request.sheet not in names:
            raise UserError(f"{request.path.name} has no sheet {request.sheet!r}. {suggest(request.sheet, names)}")
        return workbook.get_sheet_by_name(request.sheet, load_merged_cells=False), []
    shown = [
        workbook.get_sheet_by_name(about.name, load_merged_cells=False)
        for about in workbook.sheets_metadata
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
    ]
    filled = [sheet for sheet in shown if sheet.height]
    if not filled:
        raise UserError(f"{request.path.name} is empty. Export the table again.")
    merits = [_merit(sheet, request) for sheet in filled]
    best = [sheet for sheet, merit in zip(filled, merits, strict=True) if merit == max(merits)]
    if len(best) > 1:
        setting = "data.sheet" if request.whole else "--sheet"
        choices = ", ".join(repr(sheet.name) for sheet in best)
        raise UserError(
            f"{request.path.name} has several sheets that could be the table. Set {setting} to one of {choices}."
        )
    note = Finding("reading", None, f"Read the sheet {best[0].name!r}; data.sheet chooses another.")
    return best[0], [note] if len(filled) > 1 else []


def _merit(sheet: CalamineSheet, request: ReadRequest) -> tuple[object, ...]:
    """A table has the expected names in a row with others, and more than a few rows and one column."""
    top = [row for row in islice(_rows(sheet), MOST_TITLE_ROWS) if sum(map(bool, row)) > 1]
    # A sheet that describes the columns has their names too, but down its side.
    named = [count_named(row, request) for row in top] or [0]
    is_heading = max(named[: 5 if sheet.width > 3 else 1]) > 0
    return (max(named), is_heading, sheet.name == request.usual_sheet, len(top) > 5)


def _check_extent(path: Path) -> None:
    """A sheet is loaded as a full grid, so its size is checked before that."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        check_size(path, sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                try:
                    _check_corners(path, archive.open(name), DECLARED_CORNER, blocks=1)
                except UserError:  # formatting alone can stretch the declared size
                    _check_corners(path, archive.open(name), FILLED_CELL, blocks=None)


def _check_corners(path: Path, sheet: IO[bytes], pattern: re.Pattern[bytes], blocks: int | None) -> None:
    rows = width = 0
    with sheet:
        for block in islice(iter(lambda: sheet.read(1 << 16), b""), blocks):
            if cells := pattern.findall(block):
                letters = max((column for column, _ in cells), key=lambda column: (len(column), column))
                width = max(width, sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters))))
                rows = max(rows, int(cells[-1][1]))
                check_shape(path, rows - 1, width)
