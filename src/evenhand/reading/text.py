"""A text file, which may be compressed, as a stream of characters."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import chardet
import pyarrow as pa

from evenhand.errors import UserError
from evenhand.findings import Finding, listed
from evenhand.reading.limits import LONGEST_LINE, check_shape, check_size
from evenhand.reading.source import ReadRequest

BLOCK = 8_000_000
HEAD = 64_000
CELL_END = re.compile(rb"""(?<!\0)[,;\t\r\n"](?!\0)""")  # never half of a UTF-16 character


@dataclass(frozen=True)
class TextFile:
    path: Path
    encoding: str
    head: str
    least_lines: int  # lines that surely are not the rest of a quoted cell
    ends_mid_line: bool
    findings: list[Finding]

    def open(self) -> IO[str]:
        stream = io.TextIOWrapper(open_bytes(self.path), encoding=self.encoding)
        if self.head.startswith("\ufeff"):
            stream.read(1)
        return stream


def open_bytes(path: Path) -> Any:
    """The file's content, unpacked. Its first bytes say how, because extensions are often wrong."""
    with path.open("rb") as file:
        start = file.read(10)
    if start.startswith(b"\x1f\x8b"):
        return gzip.open(path)
    if re.match(rb"BZh\d1AY&SY", start):
        return bz2.open(path)
    if start.startswith(b"\xfd7zXZ"):
        return lzma.open(path)
    if start.startswith(b"\x28\xb5\x2f\xfd"):
        return io.BufferedReader(pa.input_stream(str(path), compression="zstd"))
    if start.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(path) as archive:
            members = [name for name in archive.namelist() if not re.search(r"/$|^__MACOSX/|\.DS_Store$", name)]
            if len(members) != 1:
                raise UserError(f"{path.name} holds {len(members)} files ({listed(members)}). Unpack it and name one.")
            return archive.open(members[0])
    return path.open("rb")


def survey(request: ReadRequest) -> TextFile:
    """One quick pass that keeps little, so that a file that is too large or damaged is refused at once."""
    path, size, lines, quoted = request.path, 0, 0, False
    telling: dict[bytes, None] = {}  # digits and repeats, which are most of a table, would drown these cells
    with open_bytes(path) as stream:
        start = last = block = stream.read(HEAD) + stream.readline(HEAD)
        while block:
            size, last = size + len(block), block
            if request.whole:
                check_size(path, size)
                quoted = quoted or b'"' in block
                lines += 0 if quoted else block.count(b"\n") - block.count(b"\n\n") - block.count(b"\n\r")
                check_shape(path, lines // 2, 1)  # far too many, whatever the header and the format
            if not (telling or block.isascii()):
                telling = dict.fromkeys(cell for cell in CELL_END.split(block) if not cell.isascii())
            block = stream.read(BLOCK) + stream.readline(HEAD)
    encoding = request.encoding or _encoding(b" ".join(telling), request.usual_encoding)
    head = _decode_head(path, start, encoding)
    findings = []
    if not (request.encoding or encoding.startswith("utf")):
        findings.append(Finding("reading", None, f"Read as {encoding}. If letters look wrong, set data.encoding."))
    return TextFile(path, encoding, head, lines, not last.rstrip(b"\0\x1a").endswith((b"\n", b"\r")), findings)


def read_block(stream: IO[str], path: Path, size: int = BLOCK) -> str:
    """Whole lines, without the padding that old exports leave."""
    block, rest = stream.read(size), stream.readline(LONGEST_LINE)
    if len(rest) == LONGEST_LINE:
        raise UserError(f"{path.name} has a line over the limit of {LONGEST_LINE:,} characters. Is it a table?")
    return (block + rest).replace("\0", "").replace("\x1a", "")


def _encoding(sample: bytes, usual: str | None) -> str:
    """A row or two cannot show a code page, so a file for prediction that has one has the training file's."""
    found = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True)["encoding"]
    found = (found or "utf-8").lower()
    return usual if usual and not (found.startswith("utf") or usual.startswith("utf")) else found


def _decode_head(path: Path, start: bytes, encoding: str) -> str:
    try:
        head = start.decode(encoding, "replace")
    except LookupError:
        raise UserError(
            f"There is no encoding {encoding!r}. Set data.encoding to one such as utf-8 or cp1252."
        ) from None
    content = head.replace("\0", "")
    if len(re.findall(r"[\x01-\x08\x0e-\x19]", content)) > len(content) / 100 or head.startswith("%PDF"):
        raise UserError(f"{path.name} is not a table: it holds binary data. Save it as CSV, Parquet or Excel.")
    if not content.strip("\ufeff \t\r\n"):
        raise UserError(f"{path.name} is empty. Export the table again.")
    return head
