"""Which columns of a new file are no longer like the training table's."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evenhand.champion.marks import Mark, answers, marks_of, quantities, rates_of
from evenhand.champion.profile import ColumnSummary, Rates
from evenhand.monitoring.changes import changed, size_of_change
from evenhand.scoring.grouped import Grouping

EXAMPLES = 3


@dataclass(frozen=True)
class Change:
    mark: Mark
    before: float  # shares of the rows
    after: float


@dataclass(frozen=True)
class ColumnCheck:
    name: str
    summary: ColumnSummary | None = None  # of training
    missing: float = 0.0
    usual: float | str | None = None  # the median, or the commonest category
    change: Change | None = None  # the largest that luck does not explain
    new: tuple[str, ...] = ()  # some categories that training did not have
    fault: str | None = None  # why it cannot be read

    @property
    def drifted(self) -> bool:
        return bool(self.change or self.fault)


def check_column(
    values: pd.Series, summary: ColumnSummary, known: Collection[str], grouping: Grouping, level: float
) -> ColumnCheck:
    """Luck alone finds a change with a chance of at most `level`. `known` holds training's categories."""
    after = rates_of(answers(summary, values, known), grouping, summary.marks.likeness)
    if summary.kind == "category":
        levels = values.value_counts().index
        usual, new = next(iter(levels), None), tuple(levels[~levels.isin(known)][:EXAMPLES])
    else:
        usual, new = pd.Series(quantities(values, summary.kind)).quantile(0.5, "lower"), ()
    change = _largest_change(marks_of(summary), summary.marks, after, level)
    return ColumnCheck(str(values.name), summary, after.values[0], None if pd.isna(usual) else usual, change, new)


def _largest_change(marks: Sequence[Mark], before: Rates, after: Rates, level: float) -> Change | None:
    either_way = np.array([mark.either_way for mark in marks])
    ways = changed(before, after, level / (len(marks) + either_way.sum()))
    sizes = np.abs(size_of_change(np.array(before.values), np.array(after.values)))
    sizes *= np.where(either_way, ways != 0, ways > 0)
    # Blanks and new categories take their rows from every other share, so they are named first.
    causes = sizes * [way > 0 and mark.test in ("blank", "new") for mark, way in zip(marks, ways, strict=True)]
    at = int(causes.argmax() if causes.max() > sizes.max() / 2 else sizes.argmax())
    return Change(marks[at], before.values[at], after.values[at]) if sizes[at] else None
