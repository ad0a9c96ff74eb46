"""A text file, which may be compressed, as a stream of characters."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import IO

import chardet
from xopen import xopen

from evenhand.errors import UserError
from evenhand.findings import listed
from evenhand.reading.limits import LONGEST_LINE, check_size
from evenhand.reading.source import ReadRequest

BLOCK = 8_000_000
HEAD = 500_000
BETWEEN_WORDS = re.compile(rb"[\d.,;\s\x1a-]{2,}|\0{4,}")


@dataclass(frozen=True)
class TextFile:
    path: Path
    encoding: str
    ends_mid_line: bool

    @contextmanager
    def open(self, skip: int = 0) -> Iterator[IO[str]]:
        with unpacked(self.path) as content, io.TextIOWrapper(content, self.encoding) as stream:
            list(islice(stream, skip))
            yield stream

    def read_block(self, stream: IO[str], size: int | None = None) -> str:
        """Whole lines, without the marks and padding that exports leave."""
        block, rest = stream.read(size or BLOCK), stream.readline(LONGEST_LINE)
        if len(rest) == LONGEST_LINE:
            raise UserError(f"{self.path.name} has a line of over {LONGEST_LINE:,} characters. Is it a table?")
        return (block + rest).replace("\0", "").replace("\x1a", "").replace("\ufeff", "")

    @cached_property
    def head(self) -> str:
        with self.open() as stream:
            return self.read_block(stream, HEAD)


@contextmanager
def unpacked(path: Path) -> Iterator[IO[bytes]]:
    # Given no name, xopen goes by the content, as extensions are often wrong.
    with (
        path.open("rb") as file,
        open(file.fileno(), "rb", closefd=False) as nameless,
        xopen(_only_member(path) if zipfile.is_zipfile(path) else nameless, "rb", threads=0) as content,
    ):
        yield content


def open_text(request: ReadRequest) -> TextFile:
    """One quick pass that keeps little, so that a file that is too large or damaged is refused at once."""
    sample, last, size = b"", b"", 0
    with unpacked(request.path) as content:
        while block := content.read(HEAD) + content.readline(HEAD):
            last, size = block, size + len(block)
            if request.whole:
                check_size(request.path, size)
            if not sample and (b"\0" in block or not block.isascii()):
                sample = block
    ends_mid_line = not last.rstrip(b"\0\x1a").endswith((b"\n", b"\r"))
    return TextFile(request.path, request.encoding or _encoding(sample, request), ends_mid_line)


def _only_member(path: Path) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        members = [name for name in archive.namelist() if not re.search(r"/$|^__MACOSX/|\.DS_Store$", name)]
        if len(members) != 1:
            raise UserError(f"{path.name} holds {len(members)} files ({listed(members)}). Unpack it and name one.")
        return archive.open(members[0])


def _encoding(sample: bytes, request: ReadRequest) -> str:
    words = b"  ".join(dict.fromkeys(BETWEEN_WORDS.split(sample)))  # numbers and repeats would drown them
    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(words, encoding_era=era, max_bytes=2 * HEAD, prefer_superset=True)["encoding"]
    if found is None:
        raise UserError(f"{request.path.name} is not a table: it holds binary data. Save it as CSV, Parquet or Excel.")
    # A row or two cannot show a code page, so a file for prediction that has one has the training file's.
    usual = request.usual_encoding or "utf-8"
    return found.lower() if found.lower().startswith("utf") or usual.startswith("utf") else usual
