"""A file, unpacked by xopen and decoded as chardet says."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO

from chardet import EncodingEra, detect
from xopen import xopen

from evenhand.errors import UserError
from evenhand.findings import listed
from evenhand.reading.source import ReadRequest, check_limits

BLOCK = 8_000_000
HEAD = 500_000
LONGEST_LINE = 8_000_000
# Numbers, with a pound sign that would pass for a Polish letter, and separators. Beside a zero byte they are UTF-16.
BETWEEN_WORDS = re.compile(rb'(?<!\0)[\d.,;\s"\x1a-]+(?!\0)|(?<![\x80-\xff])\xa3(?=\d)|\0{4,}')


class TextFile:
    def __init__(self, request: ReadRequest) -> None:
        """One quick pass that keeps little, so that a file that is too large or damaged is refused at once."""
        self.request, self.name = request, request.path.name
        self.start = self._sample = last = b""
        with unpacked(request.path) as content:
            while block := _read(content):
                self.start, last = self.start or block, block
                self._sample = self._sample or (block if b"\0" in block or not block.isascii() else b"")
                check_limits(request.path, size=content.tell() if request.whole else 0)
        self.ends_mid_line = not last.rstrip(b"\0\x1a").endswith((b"\n", b"\r"))

    @cached_property
    def encoding(self) -> str:
        if self.request.encoding:
            return self.request.encoding
        words = b" ".join(dict.fromkeys(BETWEEN_WORDS.split(self._sample)))  # numbers and repeats would drown them
        found = detect(words, encoding_era=EncodingEra.MODERN_WEB, max_bytes=BLOCK, prefer_superset=True)
        if found["encoding"] is None:
            raise UserError(f"{self.name} is not a table: it holds binary data. Save it as CSV, Parquet or Excel.")
        # A row or two cannot show a code page, so a file for prediction that has one has the training file's.
        own, usual = found["encoding"].lower(), self.request.usual_encoding or "utf-8"
        return own if own.startswith("utf") or usual.startswith("utf") else usual

    @cached_property
    def head(self) -> str:
        with self.open() as stream:
            return self._whole_lines(stream, HEAD)

    @contextmanager
    def open(self) -> Iterator[IO[str]]:
        with unpacked(self.request.path) as content:
            try:
                stream = io.TextIOWrapper(content, self.encoding)
            except LookupError as error:
                raise UserError(f"Set data.encoding to one such as utf-8 or cp1252 ({error}).") from None
            yield stream

    def blocks(self, stream: IO[str], columns: int = 0) -> Iterator[str]:
        """Each block costs time for each column, so a very wide table has larger ones."""
        return iter(lambda: self._whole_lines(stream, BLOCK * (1 + columns // 4000)), "")

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line that is not blank, stripped, with its number."""
        with self.open() as stream:
            written = (line.strip() for block in self.blocks(stream) for line in io.StringIO(block))
            yield from ((number, line) for number, line in enumerate(written, 1) if line)

    def fault(self, line: int, problem: str) -> UserError:
        return UserError(f"Line {line:,} of {self.name} {problem}.")

    def _whole_lines(self, stream: IO[str], size: int) -> str:
        """Without the marks and padding that exports leave."""
        block, rest = stream.read(size), stream.readline(LONGEST_LINE)
        if len(rest) == LONGEST_LINE:
            raise UserError(f"{self.name} has a line over the limit of {LONGEST_LINE:,} characters. Is it a table?")
        return (block + rest).replace("\0", "").replace("\x1a", "").replace("\ufeff", "")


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
