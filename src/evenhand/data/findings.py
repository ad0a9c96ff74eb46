"""What Evenhand noticed about the user's table, and the wording that such notes share."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    kind: str
    column: str | None
    message: str
    doubt: bool = False  # the scores may mislead, so the terminal and the top of the report show it


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[object], most: int = 5) -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(str(item) for item in items[:most]) + more
