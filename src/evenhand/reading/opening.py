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
from evenhand.findings import Finding
from evenhand.reading.arff import ARFF, open_arff
from evenhand.reading.delimited import open_delimited
from evenhand.reading.frames import open_frame
from evenhand.reading.limits import check_shape, check_size
from evenhand.reading.records import JSON, open_json
from evenhand.reading.source import ReadRequest, Source
from evenhand.reading.text import TextFile, open_text, unpacked
from evenhand.reading.typed import STATISTICAL, is_libsvm, open_libsvm, open_parquet, open_statistical
from evenhand.reading.workbook import is_workbook, open_workbook

NOT_TABLES = {
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml|table)\b": "a web page or XML. Save the table as CSV or Excel",
    rb"%PDF": "a PDF. Save the table as CSV or Excel",
    rb"(?s).{257}ustar": "a tar archive. Unpack it and name the table",
    rb"version https://git-lfs": "a Git LFS pointer, not the table itself. Run `git lfs pull`",
}


def open_source(request: ReadRequest) -> Source:
    with _plain_errors(request.path):
        source = _open(request)
    check_shape(request.path, 0, len(source.names))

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
    path = request.path
    if request.frame is not None:
        check_shape(path, *request.frame.shape)
        return open_frame(request.frame)
    if path.is_dir():
        return open_parquet(request)
    if not path.is_file():
        raise UserError(f"{path} does not exist. Give the path of the table's file.")
    if request.whole:
        check_size(path, path.stat().st_size)
    if is_workbook(path):
        return open_workbook(request)
    with unpacked(path) as content:
        start = content.read(512)
    if re.match(rb"PAR1[\0-\x08\x0e-\x1f]", start):
        return open_parquet(request)
    for signature, reader in STATISTICAL.items():
        if re.match(signature, start):
            return open_statistical(request, reader)
    for signature, what in NOT_TABLES.items():
        if re.match(signature, start):
            raise UserError(f"{path.name} is {what}.")
    text = open_text(request)
    source = _open_text(text, request)
    if not (request.encoding or text.encoding.startswith("utf")):
        message = f"Read as {text.encoding}. If letters look wrong, set data.encoding."
        source.findings.append(Finding("reading", None, message))
    return replace(source, encoding=text.encoding, ends_mid_line=text.ends_mid_line and not JSON.match(text.head))


def _open_text(text: TextFile, request: ReadRequest) -> Source:
    if JSON.match(text.head):
        return open_json(text)
    if ARFF.search(text.head):
        return open_arff(text, request)
    if request.reader > 1 and is_libsvm(text.head):
        return open_libsvm(text, request)
    return open_delimited(text, request)


@contextmanager
def _plain_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        encoding = getattr(error, "encoding", "readable")
        raise UserError(f"{path.name} is not all {encoding} text. Save it as UTF-8, or set data.encoding.") from None
    except PermissionError:
        raise UserError(f"{path} cannot be opened. Close it in other programs, and check its permissions.") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, csv.Error, pa.ArrowException) as error:
        raise UserError(f"{path.name} is damaged or cut off ({error}). Copy or export it again.") from None
