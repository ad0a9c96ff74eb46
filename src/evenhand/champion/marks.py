"""Yes-or-no questions about each row, such as "is it blank?" or "is it under 40?".

Training and a later file are asked the same ones, so every kind of column, and every class's score, is compared in
one way: by the shares of rows that answer yes.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evenhand.champion.profile import ColumnSummary, Rates
from evenhand.scoring.grouped import Grouping
from evenhand.table.words import holding, word_sets

ROUNDING = 1e-6  # a number may have been through single precision, or through text
DECADE = 3653


@dataclass(frozen=True)
class Mark:
    test: str  # blank, under, up to, over, is, new or has
    value: float | str = ""
    either_way: bool = True  # otherwise only a rise is a change


def quantities(values: pd.Series, kind: str) -> np.ndarray:
    """What a column's quantiles are of. Blanks are NaN."""
    if kind == "date":
        values = (values - pd.Timestamp(0).as_unit("s")) / np.timedelta64(1, "D")
    return (values.str.len() if kind == "text" else values).to_numpy(dtype=float)


def marks_of(summary: ColumnSummary) -> list[Mark]:
    marks = [Mark("blank")]
    if summary.quantiles:
        *steps, low, high = _edges(summary)
        marks += [Mark("up to", step) for step in steps]
        marks += [Mark("under", low, either_way=False), Mark("over", high, either_way=False)]
    if summary.kind == "category":
        return [*marks, *(Mark("is", level) for level in summary.common), Mark("new", either_way=False)]
    return [*marks, *(Mark("has", word) for word in summary.common)]


def answers(summary: ColumnSummary, values: pd.Series, known: Collection[str] = ()) -> np.ndarray:
    """A row for each value and a column for each of `marks_of(summary)`. `known` holds the categories not new."""
    if summary.kind == "category":
        blank = values.isna().to_numpy()
        codes = pd.Index(list(summary.common), dtype="str").get_indexer(values)
        new = ~blank & ~values.isin(known).to_numpy() & (len(known) > 0)
        return np.column_stack([blank, codes[:, None] == np.arange(len(summary.common)), new])
    amounts = quantities(values, summary.kind)
    found = [np.isnan(amounts)]
    if summary.quantiles:
        edges = np.array(_edges(summary))
        lower, upper = edges - ROUNDING * abs(edges), edges + ROUNDING * abs(edges)
        found += [amounts[:, None] <= upper[:-2], amounts < lower[-2], amounts > upper[-1]]
    if summary.common:
        found.append(holding(word_sets(values), list(summary.common)))
    return np.column_stack(found)


def _edges(summary: ColumnSummary) -> list[float]:
    """The steps within a column's range, then the range's ends. A clock has no steps, and much room ahead."""
    low, high = summary.quantiles[0], summary.quantiles[-1]
    if summary.clock:
        return [low, high + max(10 * (high - low), DECADE if summary.kind == "date" else abs(high))]
    return [*sorted(set(summary.quantiles) - {high}), low, high]


def trials(truth: np.ndarray, predicted: np.ndarray, label: int) -> dict[str, np.ndarray]:
    """For each score of a class, the rows whose share of hits gives it. Of a share `s`, F1 is `2s / (1 + s)`."""
    actual, called = truth == label, predicted == label
    return {"recall": actual, "precision": called, "f1": actual | called}


def rates_of(marks: np.ndarray, grouping: Grouping, likeness: float | None = None) -> Rates:
    """Of each column of answers. `likeness` is training's, for a later file; training measures its own."""
    likeness = grouping.likeness(marks) if likeness is None else likeness
    values, worth = marks.sum(axis=0) / max(len(marks), 1), grouping.worth(marks, likeness)
    return Rates(values=values.round(6).tolist(), worth=worth.round(1).tolist(), likeness=round(likeness, 4))
