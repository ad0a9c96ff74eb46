"""A text file, which may be compressed, as a stream of characters."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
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


class TextFile:
    def __init__(self, request: ReadRequest) -> None:
        """One quick pass that keeps little, so that a file that is too large or damaged is refused at once."""
        self.request, self.name = request, request.path.name
        self.start = self._sample = last = b""
        with unpacked(request.path) as content:
            while block := _read(content):
                self.start, last = self.start or block, block
                self._sample = self._sample or (block if b"\0" in block or not block.isascii() else b"")
                if request.whole:
                    check_size(request.path, content.tell())
        self.ends_mid_line = not last.rstrip(b"\0\x1a").endswith((b"\n", b"\r"))

    @cached_property
    def encoding(self) -> str:
        if self.request.encoding:
            return self.request.encoding
        words = b"  ".join(dict.fromkeys(BETWEEN_WORDS.split(self._sample)))  # numbers and repeats would drown them
        found = chardet.detect(
            words, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=BLOCK, prefer_superset=True
        )
        if found["encoding"] is None:
            raise UserError(f"{self.name} is not a table: it holds binary data. Save it as CSV, Parquet or Excel.")
        # A row or two cannot show a code page, so a file for prediction that has one has the training file's.
        own, usual = found["encoding"].lower(), self.request.usual_encoding or "utf-8"
        return own if own.startswith("utf") or usual.startswith("utf") else usual

    @cached_property
    def head(self) -> str:
        with self.open() as stream:
            return self.read_block(stream, HEAD)

    @contextmanager
    def open(self) -> Iterator[IO[str]]:
        with unpacked(self.request.path) as content:
            try:
                stream = io.TextIOWrapper(content, self.encoding)
            except LookupError as error:
                raise UserError(f"Set data.encoding to one such as utf-8 or cp1252 ({error}).") from None
            yield stream

    def read_block(self, stream: IO[str], size: int) -> str:
        """Whole lines, without the marks and padding that exports leave."""
        block, rest = stream.read(size), stream.readline(LONGEST_LINE)
        if len(rest) == LONGEST_LINE:
            raise UserError(f"{self.name} has a line over the limit of {LONGEST_LINE:,} characters. Is it a table?")
        return (block + rest).replace("\0", "").replace("\x1a", "").replace("\ufeff", "")

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line that is not blank, stripped, with its number."""
        with self.open() as stream:
            written = (
                line for block in iter(lambda: self.read_block(stream, BLOCK), "") for line in io.StringIO(block)
            )
            yield from ((number, line) for number, line in enumerate(map(str.strip, written), 1) if line)

    def fault(self, line: int, problem: str) -> UserError:
        return UserError(f"Line {line:,} of {self.name} {problem}.")


def block_size(columns: int) -> int:
    """Each block costs time for each column, so a very wide table has larger ones."""
    return BLOCK * (1 + columns // 4000)


@contextmanager
def unpacked(path: Path) -> Iterator[IO[bytes]]:
    # Given no name, xopen goes by the content, as extensions are often wrong.
    with path.open("rb") as file, open(file.fileno(), "rb", closefd=False) as nameless:
        packed = _only_member(path) if zipfile.is_zipfile(path) else nameless
        with xopen(packed, "rb", threads=0) as content:
            yield content


def _only_member(path: Path) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        members = [name for name in archive.namelist() if not re.search(r"/$|^__MACOSX/|\.DS_Store$", name)]
        if len(members) != 1:
            raise UserError(f"{path.name} holds {len(members)} files ({listed(members)}). Unpack it and name one.")
        return archive.open(members[0])


def _read(content: IO[bytes]) -> bytes:
    try:
        return content.read(HEAD) + content.readline(HEAD)
    except Exception as error:  # each of xopen's unpackers has an error class of its own
        raise OSError(error) from error
