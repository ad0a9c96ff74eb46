"""What Evenhand noticed about the user's table, and the wording that such notes share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Finding:
    kind: str
    column: str | None
    message: str
    doubt: bool = False  # the scores may mislead, so the terminal and the top of the report show it


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[object] | np.ndarray, most: int = 5) -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(str(item) for item in items[:most]) + more


def print_doubts(findings: Sequence[Finding], most: int = 8) -> None:
    doubts = [finding for finding in findings if finding.doubt]
    for finding in doubts[:most]:
        print(f"Warning: {finding.message}")
    if len(doubts) > most:
        print(f"The report has {counted(len(doubts) - most, 'more warning')}.")
