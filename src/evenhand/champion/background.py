"""Made-up rows that look like the training rows, one column at a time. A row's reasons are told against them."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from evenhand.champion.profile import POINTS, ColumnSummary

OTHER = "\N{HORIZONTAL ELLIPSIS}"  # stands for every rare category


def made_up_rows(columns: Mapping[str, ColumnSummary], rows: int) -> pd.DataFrame:
    """The same in every call. A column of which nothing is known is blank."""
    random = np.random.default_rng(0)
    drawn = {}
    for name, summary in columns.items():
        values = _draw(summary, random.permutation(np.arange(0.5, rows) / rows), random)
        drawn[name] = values.mask(random.random(rows) < summary.missing)
    return pd.DataFrame(drawn)


def _draw(summary: ColumnSummary, places: np.ndarray, random: np.random.Generator) -> pd.Series:
    """`places` are spread evenly between 0 and 1."""
    names, shares = np.array([*summary.common, OTHER], dtype=object), np.array(list(summary.common.values()))
    if summary.kind == "category":
        return pd.Series(names[np.searchsorted(shares.cumsum(), places * (1 - summary.missing))], dtype="str")
    if summary.kind == "text":
        held = random.random((len(places), len(shares))) < shares
        return pd.Series([" ".join(names[:-1][own]) for own in held], dtype="str")
    # The nearest quantile is a value that occurs, where one between two might be half a child.
    nearest = np.searchsorted(np.add(POINTS[:-1], POINTS[1:]) / 2, places)
    amounts = np.array(summary.quantiles or [np.nan] * len(POINTS))[nearest]
    return pd.Series((amounts * 86_400).round().astype("datetime64[s]") if summary.kind == "date" else amounts)
