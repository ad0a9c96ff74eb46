"""How far the fits have got."""

import sys
import time
from typing import Self

from tqdm.auto import tqdm

from evenhand.findings import counted

PLAIN_LINES = 5
SECONDS_BETWEEN_LINES = (2, 60)  # at least, at most


class _Bar(tqdm):
    monitor_interval = 0  # its thread would be running when workers are forked


class Progress:
    """A bar in a terminal or a notebook, a few lines elsewhere. Time left follows the work, as fits differ in size."""

    def __init__(self, total_work: float, fits: int, title: str, shown: bool = True, unit: str = "fit") -> None:
        self._total, self._fits, self._title = total_work or 1.0, fits if shown else 0, title
        self._work, self._done, self._unit = 0.0, 0, unit
        self._started = self._last_line = time.monotonic()
        self._last_share = 0.0
        self._bar: tqdm | None = None

    def __enter__(self) -> Self:
        if self._fits and (sys.stderr.isatty() or _in_notebook()):
            layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed} gone, {remaining} left"
            self._bar = _Bar(total=1.0, desc=self._count(), bar_format=layout, smoothing=0, miniters=0, leave=False)
        elif self._fits:
            say(f"{self._title}: {counted(self._fits, self._unit)} to do")
        return self

    def advance(self, work: float) -> None:
        """Count one finished fit."""
        self._work += work
        self._done += 1
        share = min(self._work / self._total, 1.0)
        if self._bar is not None:
            self._bar.set_description_str(self._count(), refresh=False)
            self._bar.update(share - self._bar.n)
        elif self._line_is_due(share):
            self._last_line, self._last_share = time.monotonic(), share
            left = (self._last_line - self._started) * (1 - share) / share
            say(f"{self._count()}, about {tqdm.format_interval(left)} left")

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
        if self._fits:
            say(f"{self._count()} in {time.monotonic() - self._started:.1f} s")

    def _count(self) -> str:
        return f"{self._title}: {self._done:,} of {counted(self._fits, self._unit)}"

    def _line_is_due(self, share: float) -> bool:
        least, most = SECONDS_BETWEEN_LINES
        wait = least if share - self._last_share >= 1 / PLAIN_LINES else most
        return share > 0 and self._done < self._fits and time.monotonic() - self._last_line >= wait


def say(line: str) -> None:
    print(line, file=sys.stdout if _in_notebook() else sys.stderr, flush=True)  # a notebook shows stderr as a fault


def _in_notebook() -> bool:
    return type(sys.stdout).__module__.startswith("ipykernel")
