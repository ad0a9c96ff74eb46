"""Any file as a `Source`. The format is told by the content, because extensions are often wrong."""

import csv
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from evenhand.errors import UserError
from evenhand.reading.arff import is_arff, open_arff
from evenhand.reading.delimited import open_delimited
from evenhand.reading.frames import open_frame
from evenhand.reading.limits import check_shape, check_size
from evenhand.reading.records import open_json, open_parquet
from evenhand.reading.source import ReadRequest, Source
from evenhand.reading.text import survey
from evenhand.reading.workbook import open_workbook


def open_source(request: ReadRequest) -> Source:
    with _plain_errors(request.path):
        source = _open(request)

    def batches() -> Iterator[pa.Table]:
        rows = 0
        with _plain_errors(request.path):
            for batch in filter(len, source.batches()):
                rows += len(batch)
                if request.whole:
                    check_shape(request.path, rows, len(source.names))
                yield batch
        if not rows:
            raise UserError(f"{request.path.name} has no rows of data. Export the table again.")

    return replace(source, batches=batches)


def _open(request: ReadRequest) -> Source:
    if request.frame is not None:
        check_shape(request.path, *request.frame.shape)
        return open_frame(request.frame)
    path = request.path
    if not path.is_file():
        problem = "is a folder" if path.is_dir() else "does not exist"
        raise UserError(f"{path} {problem}. Give the path of the table's file.")
    if request.whole:
        check_size(path, path.stat().st_size)
    with path.open("rb") as file:
        start = file.read(8)
    if start.startswith(b"PAR1") and not start[4:].isalnum() and start[4:5] not in b",;\t":
        return open_parquet(request)
    if start.startswith(b"\xd0\xcf\x11\xe0") or (start.startswith(b"PK\x03\x04") and _is_zipped_workbook(path)):
        return open_workbook(request)
    text = survey(request)
    head = text.head.lstrip("\ufeff \t\r\n")
    if re.match(r'((#|//|```).*\s+){0,20}(\[\s*)?\{\s*["}]|\[\s*\]\s*$', head):
        return open_json(text, request)
    if re.match(r"<(!doctype|html|\?xml|table)\b", head, re.IGNORECASE):
        raise UserError(f"{path.name} is a web page or XML, not a table. Save the table as CSV or Excel.")
    if head.startswith("version https://git-lfs"):
        raise UserError(f"{path.name} is a Git LFS pointer, not the table itself. Run `git lfs pull`.")
    return open_arff(text, request) if is_arff(head) else open_delimited(text, request)


def _is_zipped_workbook(path: Path) -> bool:
    with zipfile.ZipFile(path) as archive:
        return any(name.startswith("xl/") or name == "content.xml" for name in archive.namelist())


@contextmanager
def _plain_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        encoding = getattr(error, "encoding", "readable")
        raise UserError(f"{path.name} is not all {encoding} text. Save it as UTF-8, or set data.encoding.") from None
    except PermissionError:
        raise UserError(f"{path} cannot be opened. Close it in other programs, and check its permissions.") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, csv.Error, pa.ArrowInvalid) as error:
        raise UserError(f"{path.name} is damaged or cut off ({error}). Copy or export it again.") from None
