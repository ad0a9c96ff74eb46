"""The champion's results for each value of the columns in `data.segments`."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evenhand.scoring.gaps import Gap, find_gaps
from evenhand.scoring.metrics import METRICS
from evenhand.scoring.objective import Objective
from evenhand.scoring.predictions import Predictions
from evenhand.scoring.proportions import Proportion
from evenhand.scoring.uncertainty import Bootstrap
from evenhand.settings import Goal

MOST_VALUES = 200
THIN_ROWS = 10
BANDS = 5
BLANK, OTHERS = "(blank)", "(other values)"


@dataclass(frozen=True)
class ClassInSegment:
    share: Proportion  # of the segment's rows that are of the class
    probability: float  # given to the class, on average. It matches `share` where the champion is calibrated
    flag_rate: Proportion  # of the segment's rows that get the class
    recall: Proportion
    precision: Proportion


@dataclass(frozen=True)
class Segment:
    column: str
    value: str
    rows: int
    scores: dict[str, float]  # macro and weighted F1, each with `_low` and `_high`
    accuracy: Proportion
    confidence: float  # on average. It matches `accuracy` where the champion is calibrated
    classes: dict[int, ClassInSegment]
    gaps: list[Gap]


def score_segments(
    predictions: Predictions, columns: pd.DataFrame, labels: Sequence[int], seed: int, features: Collection[str] = ()
) -> list[Segment]:
    """`columns` has a row of text for each prediction. The classes in `labels` are looked at one by one."""
    values = {str(name): segment_values(cells) for name, cells in columns.items()}
    learned = [at for at, name in enumerate(values) if name in features]
    gaps = find_gaps(predictions, [own.codes.astype(int) for own in values.values()], labels, learned)
    return [
        _segment(
            column, value, predictions.take(own.codes == at), [gap for gap in found if gap.value == at], labels, seed
        )
        for (column, own), found in zip(values.items(), gaps, strict=True)
        for at, value in enumerate(own.categories)
    ]


def segment_values(cells: pd.Series) -> pd.Categorical:
    """In order, with blanks last. Numbers are put in bands if most of them are rare."""
    counts = cells.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    numbers = pd.Series(pd.to_numeric(counts.index, errors="coerce"), counts.index)
    names = sorted(counts.index[:MOST_VALUES], key=_as_people_sort)
    if len(numbers) and np.isfinite(numbers).all():
        if len(counts) > THIN_ROWS and counts[counts < THIN_ROWS].sum() > counts.sum() / 2:
            return _in_bands(cells, numbers)
        names.sort(key=numbers.__getitem__)
    return _in_order(cells.where(cells.isna() | cells.isin(names), OTHERS), names)


def _as_people_sort(name: str) -> list[str]:
    """So that "ward 9" comes before "Ward 10"."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name.casefold())]


def _in_bands(cells: pd.Series, numbers: pd.Series) -> pd.Categorical:
    amounts = cells.map(numbers).sort_values()
    bands = cells[amounts.index].groupby(pd.qcut(amounts, BANDS, labels=False, duplicates="drop"))
    names = bands.transform("first") + " to " + bands.transform("last")
    return _in_order(names.reindex(cells.index), list(names.dropna().unique()))


def _in_order(cells: pd.Series, names: list[str]) -> pd.Categorical:
    return pd.Categorical(cells.fillna(BLANK), list(dict.fromkeys([*names, OTHERS, BLANK]))).remove_unused_categories()


def _segment(column: str, value: str, own: Predictions, gaps: list[Gap], labels: Sequence[int], seed: int) -> Segment:
    return Segment(
        column,
        value,
        rows=len(own.once),
        scores=_f1(own, seed),
        accuracy=own.proportion(own.predicted == own.truth),
        confidence=float(np.average(own.confidence, weights=own.weights)),
        classes={label: _class_in_segment(own, label) for label in labels},
        gaps=gaps,
    )


def _f1(own: Predictions, seed: int) -> dict[str, float]:
    # Only the classes that occur here, of what may be thousands.
    present = np.union1d(own.truth, own.predicted)
    truth, predicted = np.searchsorted(present, [own.truth, own.predicted])
    objective = Objective.of(Goal(), list(map(str, present)))
    tally = objective.tally(truth, predicted, own.weights)
    scores = {name: float(METRICS[name](tally, objective.beta)) for name in objective.headline}
    bootstrap = Bootstrap(truth, own.groups, objective, seed, own.repeats, own.weights)
    return scores | bootstrap.intervals(bootstrap.resample(predicted), scores, own.widening)


def _class_in_segment(own: Predictions, label: int) -> ClassInSegment:
    actual, flagged = own.truth == label, own.predicted == label
    return ClassInSegment(
        share=own.proportion(actual),
        probability=float(np.average(own.probabilities[:, label], weights=own.weights)),
        flag_rate=own.proportion(flagged),
        recall=own.proportion(flagged, actual),
        precision=own.proportion(actual, flagged),
    )
