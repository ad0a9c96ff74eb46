"""What one column of new rows loses in the reading, and whether that ruins it."""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from evenhand.findings import listed
from evenhand.reading.cells import values_of
from evenhand.reading.dates import MONTH
from evenhand.table.notation import Notation
from evenhand.table.spellings import count_values

FEWEST_CELLS = 5  # fewer are odd cells, not an odd column
MOST_UNREADABLE = 0.25
NEARLY_ALL = 0.9
FEW_LEVELS = 12
MOST_EXAMPLES = 100


@dataclass
class Losses:
    """A cell is lost if it holds something, but no number, no date, or no category that training had."""

    name: str
    kind: str
    notation: Notation
    rows: int = 0
    filled: int = 0
    lost: int = 0
    examples: Counter[str] = field(default_factory=Counter)

    def add_measured(self, cells: pa.Array, values: np.ndarray) -> None:
        unread = np.isnan(values)
        readable = len(values) - int(np.count_nonzero(unread))
        lost = count_values(values_of(cells.filter(unread))) if readable + cells.null_count < len(cells) else {}
        lost = {value: count for value, count in lost.items() if value not in (self.notation.strays or ())}
        self._add(len(cells), readable + sum(lost.values()), lost)

    def add_spelled(self, text: pa.Array) -> None:
        known = self.notation.known
        all_known = not known or known.issuperset(filter(None, (text.unique() if len(text) > 1 else text).to_pylist()))
        lost = {} if all_known else {value: count for value, count in count_values(text).items() if value not in known}
        self._add(len(text), len(text) - text.null_count, lost)

    def _add(self, rows: int, filled: int, lost: dict[str, int]) -> None:
        self.rows, self.filled, self.lost = self.rows + rows, self.filled + filled, self.lost + sum(lost.values())
        if lost:
            self.examples = Counter(dict((self.examples + Counter(lost)).most_common(MOST_EXAMPLES)))

    @property
    def description(self) -> str:
        fault = "a category that training never saw" if self.kind == "category" else f"no readable {self.kind}"
        share = f"{self.lost:,} of its {self.filled:,} filled cells" if self.filled > 1 else "its one filled cell"
        return f"{self.name!r} has {fault} in {share}, such as {_quoted(sorted(self.examples, key=self._rank))}."

    @property
    def ruin(self) -> str | None:
        """Why nothing should be predicted from this column, if that is so."""
        if not self.lost:
            return None
        if self.kind == "category":
            fix = f"Write them as training did ({_quoted(list(self.notation.levels))})" if self._renamed else None
        else:
            form = "2024-01-31" if self.kind == "date" else "plain numbers"
            fix = f"It held {self.kind}s in training. Write them as {form}" if self._unreadable else None
        return fix and f"{self.description} {fix}, check the order of the columns, or empty this one."

    @property
    def _unreadable(self) -> bool:
        if self.notation.strays is None:  # any word may be one that training had too
            return self.lost >= max(FEWEST_CELLS, NEARLY_ALL * self.filled) and len(self.examples) > 1
        # A server gets a ruined column one row at a time. A word there may mean "not known", but digits are a value.
        only_values = self.lost == self.rows and all(re.search(r"\d", value) for value in self.examples)
        return only_values or (self.lost >= FEWEST_CELLS and self.lost > MOST_UNREADABLE * self.filled)

    @property
    def _renamed(self) -> bool:
        """The same few categories under other names, as against new months, batches or shops of the old pattern."""
        levels, new = self.notation.levels, self.examples
        if self.lost < max(FEWEST_CELLS, NEARLY_ALL * self.filled) or len(levels) > FEW_LEVELS:
            return False
        as_many = max(2, len(levels) / 2) <= len(new) <= len(levels)
        return as_many and set(map(_pattern, new)).isdisjoint(map(_pattern, levels))

    def _rank(self, value: str) -> tuple[int, str]:
        return -self.examples[value], value


def _pattern(value: str) -> str:
    return re.sub(rf"\d+|\b(?:{MONTH}|spring|summer|autumn|fall|winter)\b", "0", value.casefold())


def _quoted(values: list[str]) -> str:
    return listed([repr(value[:30]) for value in values[:3]])
