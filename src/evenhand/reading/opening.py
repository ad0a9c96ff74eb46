"""Any file as a `Source`. The format is told by the content, because extensions are often wrong."""

import csv
import re
import zipfile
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
from evenhand.reading.records import JSON, open_json
from evenhand.reading.source import ReadRequest, Source, check_limits
from evenhand.reading.text import TextFile
from evenhand.reading.typed import STATISTICAL, is_libsvm, is_parquet, open_libsvm, open_parquet, open_statistical
from evenhand.reading.workbook import is_workbook, open_workbook

NOT_TABLES = {
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml|table)\b|%PDF": "a web page, XML or a PDF. Save it as CSV or Excel",
    rb"(?s).{257}ustar": "a tar archive. Unpack it and name the table",
    rb"version https://git-lfs": "a Git LFS pointer, not the table itself. Run `git lfs pull`",
}


def open_source(request: ReadRequest) -> Source:
    with _plain_errors(request.path):
        source = _open(request) if request.frame is None else open_frame(request.frame)
    check_limits(request.path, columns=len(source.names))

    def batches() -> Iterator[pa.Table]:
        rows = 0
        with _plain_errors(request.path):
            for batch in filter(len, source.batches()):
                rows += len(batch)
                check_limits(request.path, rows if request.whole else 0, len(source.names))
                yield batch
        if not rows:
            raise UserError(f"{request.path.name} has no rows of data. Export the table again.")

    return replace(source, batches=batches)


def _open(request: ReadRequest) -> Source:
    path = request.path
    if not (path.is_file() or path.is_dir()):
        raise UserError(f"{path} does not exist. Give the path of the table's file.")
    check_limits(path, size=path.stat().st_size if request.whole else 0)
    if is_parquet(path):
        return open_parquet(request)
    if is_workbook(path):
        return open_workbook(request)
    text = TextFile(request)
    for signature, reader in STATISTICAL.items():
        if re.match(signature, text.start):
            return open_statistical(path, reader)
    for signature, what in NOT_TABLES.items():
        if re.match(signature, text.start):
            raise UserError(f"{path.name} is {what}.")
    source = _open_text(text)
    if not (request.encoding or text.encoding.startswith("utf")):
        message = f"Read as {text.encoding}. If letters look wrong, set data.encoding."
        source.findings.append(Finding("reading", None, message))
    return replace(source, encoding=text.encoding)


def _open_text(text: TextFile) -> Source:
    if JSON.match(text.head):
        return open_json(text)
    if ARFF.search(text.head):
        return open_arff(text)
    return open_libsvm(text) if text.request.reader > 1 and is_libsvm(text) else open_delimited(text)


@contextmanager
def _plain_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        encoding = getattr(error, "encoding", "readable")
        raise UserError(f"{path.name} is not all {encoding} text. Save it as UTF-8, or set data.encoding.") from None
    except PermissionError:
        raise UserError(f"{path} cannot be opened. Close it in other programs, and check its permissions.") from None
    except (OSError, zipfile.BadZipFile, csv.Error, pa.ArrowInvalid, pa.ArrowTypeError) as error:
        raise UserError(f"{path.name} is damaged or cut off ({error}). Copy or export it again.") from None
