"""Excel and OpenDocument workbooks."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from evenhand.errors import UserError, suggest
from evenhand.reading.cells import spell
from evenhand.reading.header import MOST_TITLE_ROWS, count_named
from evenhand.reading.layout import HEAD_ROWS, FileLayout
from evenhand.reading.source import ReadRequest, Source, check_limits, in_batches

SHOWN = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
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
    if zipfile.is_zipfile(path):
        _check_extent(path)
    try:
        # From the open file, the format is told by the content and not by the extension.
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            sheet, several = _choose_sheet(workbook, request), len(workbook.sheet_names) > 1
    except CalamineError as error:
        raise UserError(f"{path.name} is damaged, locked or not a workbook ({error}). Save it again.") from None
    layout = FileLayout(list(islice(_rows(sheet), HEAD_ROWS)), request)
    if several and request.sheet is None:
        layout.note(f"Read the sheet {sheet.name!r}", "and data.sheet chooses another")
    source = layout.source(lambda: in_batches(islice(_rows(sheet), layout.start, None), layout.names))
    return replace(source, decimal=".", sheet=sheet.name)


def _rows(sheet: CalamineSheet) -> Iterator[list[str]]:
    rows = ([spell(value) or "" for value in values] for values in (sheet.iter_rows() if sheet.start else []))
    return (row for row in rows if any(map(str.strip, row)))


def _choose_sheet(workbook: CalamineWorkbook, request: ReadRequest) -> CalamineSheet:
    file, names = request.path.name, workbook.sheet_names
    if request.sheet is not None and request.sheet not in names:
        raise UserError(f"{file} has no sheet {request.sheet!r}. {suggest(request.sheet, names)}")
    shown = [about.name for about in workbook.sheets_metadata if (about.typ, about.visible) == SHOWN] or names[:1]
    chosen = shown if request.sheet is None else [request.sheet]
    sheets = [workbook.get_sheet_by_name(name, load_merged_cells=False) for name in chosen]
    merits = [_merit(sheet, request) for sheet in sheets]
    best = [sheet for sheet, merit in zip(sheets, merits, strict=True) if merit == max(merits)]
    if len(best) > 1 and best[0].height:
        setting, choices = "data.sheet" if request.whole else "--sheet", ", ".join(repr(sheet.name) for sheet in best)
        raise UserError(f"{file} has several sheets that could be the table. Set {setting} to one of {choices}.")
    return best[0]


def _merit(sheet: CalamineSheet, request: ReadRequest) -> tuple[object, ...]:
    """A table has the expected names in a row with others, and more than a few rows and one column."""
    top = [row for row in islice(_rows(sheet), MOST_TITLE_ROWS) if sum(map(bool, row)) > 1]
    # A sheet that describes the columns has their names too, but down its side.
    named = [count_named(row, request) for row in top] or [0]
    is_heading = max(named[: 5 if sheet.width > 3 else 1]) > 0
    return (sheet.height > 0, max(named), is_heading, sheet.name == request.usual_sheet, len(top) > 5)


def _check_extent(path: Path) -> None:
    """A sheet is loaded as a full grid, so one far cell can take all memory. Its declared size includes formatting."""
    with zipfile.ZipFile(path) as archive:
        check_limits(path, size=sum(member.file_size for member in archive.infolist()))
        for sheet in (archive.open(name) for name in archive.namelist() if name.startswith("xl/worksheets/")):
            width = 0
            while block := sheet.read(1 << 20):
                if cells := FILLED_CELL.findall(block):
                    width = max(width, *(_column_number(letters) for letters in dict(cells)))
                    check_limits(path, int(cells[-1][1]) - 1, width)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
