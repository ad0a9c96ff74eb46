"""The user's table once it is typed, and its division into test rows and folds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from evenhand.findings import Finding

WIDE = 100  # so many columns are copied into one block, as taking rows costs time for each block


def as_features(columns: Mapping[str, Any]) -> pd.DataFrame:
    return pd.DataFrame(columns, copy=len(columns) > WIDE)


@dataclass(frozen=True)
class Table:
    """The rows in use. Every array has an entry for each of them; a *position* indexes these arrays."""

    features: pd.DataFrame  # only the columns in use, under the user's names; see `kinds` for dtypes
    kinds: dict[str, str]  # number: float64; date: datetime64; category, text: strings. Missing is NaN or NaT
    labels: np.ndarray  # indexes into `classes`
    classes: list[str]
    rows: np.ndarray  # each row's number among its file's data rows, from 0
    groups: np.ndarray  # rows that share a number stay on one side of every split
    times: np.ndarray | None  # sortable numbers, with `data.time` or where labels were found to run in time
    given_test: np.ndarray | None  # true for the rows of `data.test_path`
    segments: pd.DataFrame = field(default_factory=pd.DataFrame)  # the columns of `data.segments`: strings, or NaN
    group_columns: tuple[str, ...] = ()  # rows that agree in all of these form a group: `data.group`, or what was found
    time_column: str | None = None  # of `times`, unless they are the file's order

    def class_counts(self, positions: np.ndarray | slice = slice(None)) -> dict[str, int]:
        counts = np.bincount(self.labels[positions], minlength=len(self.classes))
        return dict(zip(self.classes, counts.tolist(), strict=True))


@dataclass(frozen=True)
class Fold:
    repeat: int
    number: int
    fit: np.ndarray  # positions
    scored: np.ndarray


@dataclass(frozen=True)
class Split:
    train: np.ndarray  # positions
    test: np.ndarray  # empty with `split.test_size=0`
    folds: list[Fold]  # ordered by repeat, then number; with a time column, a higher number is later
    method: str = ""  # in a sentence
    findings: tuple[Finding, ...] = ()
