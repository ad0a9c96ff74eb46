"""Out-of-fold scores, kept by the content of what produced them."""

import hashlib
import io
import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from evenhand.files import PARTIAL, replacing, write_text

SUFFIX = ".fit"
DIGEST_BYTES = hashlib.sha256().digest_size
ABANDONED_AFTER_SECONDS = 3600


class FitCache:
    """A file an entry: a checksum, a line of JSON facts, then the scores in NumPy's format.

    Other runs may write, prune or delete the folder at any moment; the worst that follows is a miss.
    With a limit of zero, the folder is never touched.
    """

    def __init__(self, folder: Path, limit_gb: float) -> None:
        self.folder = folder
        self.limit_bytes = limit_gb * 1e9

    def get(self, key: str) -> tuple[np.ndarray, dict[str, Any]] | None:
        if not self.limit_bytes:
            return None
        file = self._file(key)
        try:
            content = file.read_bytes()
        except OSError:
            return None
        body = content[DIGEST_BYTES:]
        if content[:DIGEST_BYTES] != _checksum(key, body):
            return None
        with suppress(OSError):
            os.utime(file)  # marks it as recently used
        stream = io.BytesIO(body)
        facts = json.loads(stream.readline())
        return np.load(stream, allow_pickle=False), facts

    def put(self, key: str, scores: np.ndarray, facts: dict[str, Any]) -> None:
        if not self.limit_bytes:
            return
        stream = io.BytesIO()
        stream.write(json.dumps(facts, default=lambda value: value.tolist()).encode("utf-8") + b"\n")
        np.save(stream, scores, allow_pickle=False)
        body = stream.getvalue()
        with suppress(FileNotFoundError, PermissionError):  # deleted meanwhile, read-only, or open in another run
            if not (self.folder / ".gitignore").exists():
                write_text(self.folder / ".gitignore", "*\n")
            with replacing(self._file(key)) as partial:
                partial.write_bytes(_checksum(key, body) + body)

    def prune(self) -> None:
        """Delete the least recently used entries beyond the limit, and what killed runs left half-written."""
        if not self.limit_bytes:
            return
        doomed = [file for used, _, file in self._listing(PARTIAL) if time.time() - used > ABANDONED_AFTER_SECONDS]
        total = 0
        for _, size, file in sorted(self._listing(SUFFIX), reverse=True):
            total += size
            if total > self.limit_bytes:
                doomed.append(file)
        for file in doomed:
            with suppress(OSError):
                file.unlink()

    def _file(self, key: str) -> Path:
        return self.folder / (hashlib.sha256(key.encode("utf-8")).hexdigest()[:40] + SUFFIX)

    def _listing(self, suffix: str) -> list[tuple[float, int, Path]]:
        found = []
        for file in self.folder.glob(f"*{suffix}"):
            with suppress(FileNotFoundError):
                status = file.stat()
                found.append((status.st_mtime, status.st_size, file))
        return found


def _checksum(key: str, body: bytes) -> bytes:
    digest = hashlib.sha256(key.encode("utf-8"))
    digest.update(body)
    return digest.digest()
