"""The champion's results for each value of the columns in `data.segments`: the page's part, and `segments.csv`."""

import math
from dataclasses import dataclass
from itertools import groupby
from typing import Any, TypedDict

import pandas as pd

from evenhand.report.results import Results
from evenhand.report.wording import Point, in_table, joined, percent, quoted, score, share_in_table
from evenhand.scoring.gaps import Gap
from evenhand.scoring.proportions import Proportion
from evenhand.scoring.segments import Segment

SEGMENTS_TOLD = 6
GAPS_TOLD = 2  # for each
ENDS = ("", "_low", "_high")
FIRST_COLUMNS = [
    *("column", "value", "rows"),
    *(name + end for name in ("f1_macro", "f1_weighted", "accuracy") for end in ENDS),
    *("confidence", "differs", "gaps"),
]


class View(TypedDict):
    """One column's values, seen through one class."""

    name: str
    table: list[list[str]]


@dataclass(frozen=True)
class Column:
    name: str
    scores: list[list[str]]
    views: list[View]


@dataclass(frozen=True)
class Breakdown:
    point: Point
    gaps: list[Point]
    columns: list[Column]


def summarise(results: Results) -> Breakdown | None:
    if not (point := finding(results)):
        return None
    gaps = [
        Point(f"Where {_where(own)}:", " ".join(_told(gap, own, results) for gap in _clearest(own)[:GAPS_TOLD]))
        for own in _differing(results)[:SEGMENTS_TOLD]
    ]
    by_column = groupby(results.segments, key=lambda own: own.column)
    return Breakdown(point, gaps, [_column(name, list(values), results) for name, values in by_column])


def finding(results: Results) -> Point | None:
    if not results.segments:
        return None
    differing = _differing(results)
    uneven = list(dict.fromkeys(quoted(own.column) for own in differing))
    even = [name for name in dict.fromkeys(quoted(own.column) for own in results.segments) if name not in uneven]
    luck = f"Chance could explain every gap within {joined(even)}." if even else ""
    if not differing:
        return Point("No segment clearly differs.", luck)
    first = differing[0]
    return Point(
        f"The results differ by {joined(uneven)}, by more than chance.",
        f"The clearest gap is where {_where(first)}. {_told(_clearest(first)[0], first, results)} {luck}".rstrip(),
    )


def as_table(results: Results) -> pd.DataFrame:
    """The content of `segments.csv`."""
    rows = [_file_row(own, results) for own in results.segments]
    return pd.DataFrame(rows, columns=list(dict.fromkeys([*FIRST_COLUMNS, *(rows[0] if rows else ())]))).round(6)


def _file_row(segment: Segment, results: Results) -> dict[str, Any]:
    def figures(name: str, share: Proportion, tail: str = "") -> dict[str, float]:
        values = (share.value, share.low, share.high) if share.rows else (math.nan,) * 3
        return {name + end + tail: value for end, value in zip(ENDS, values, strict=True)}

    row = {"column": segment.column, "value": segment.value, "rows": segment.rows, **segment.scores}
    row |= figures("accuracy", segment.accuracy) | {"confidence": segment.confidence, "differs": bool(segment.gaps)}
    row["gaps"] = " ".join(_told(gap, segment, results) for gap in _clearest(segment))
    for label, own in segment.classes.items():
        tail = f":{results.labels[label]}"
        for name in ("flag_rate", "recall", "precision", "share"):
            row |= figures(name, getattr(own, name), tail)
        row[f"probability{tail}"] = own.probability
    return row


def _differing(results: Results) -> list[Segment]:
    return sorted((own for own in results.segments if own.gaps), key=lambda own: _clearest(own)[0].p_value)


def _clearest(segment: Segment) -> list[Gap]:
    return sorted(segment.gaps, key=lambda gap: gap.p_value)


def _where(segment: Segment) -> str:
    return f"{quoted(segment.column)} is {quoted(segment.value)}"


def _told(gap: Gap, segment: Segment, results: Results) -> str:
    found, usual = percent(gap.found), percent(gap.usual)
    if gap.label is None:
        return f"The model is right on {found} of the rows, where {usual} is usual for such a mix of classes."
    label = quoted(results.labels[gap.label])
    if gap.measure == "recall":
        return f"The model finds {found} of {label}, where {usual} is usual."
    share, probability = map(percent, (segment.classes[gap.label].share.value, segment.classes[gap.label].probability))
    if gap.measure == "flag_rate":
        return f"The model gives {label} to {found} of the rows, where {usual} is usual; its real share is {share}."
    return f"The probability of {label} averages {probability}, but its real share is {found}."


def _column(name: str, segments: list[Segment], results: Results) -> Column:
    views = [
        View(name=results.labels[label], table=[_class_line(own, label) for own in segments])
        for label in results.watched_in_segments
    ]
    return Column(name, [_score_line(own) for own in segments], views)


def _score_line(segment: Segment) -> list[str]:
    figures = [[segment.scores[metric + end] for end in ENDS] for metric in ("f1_macro", "f1_weighted")]
    f1s = [in_table(value, low, high, score) for value, low, high in figures]
    accuracy = _marked(segment, "accuracy", None, segment.accuracy)
    return [segment.value, f"{segment.rows:,}", *f1s, accuracy, percent(segment.confidence)]


def _class_line(segment: Segment, label: int) -> list[str]:
    own = segment.classes[label]
    rates = [
        _marked(segment, measure, label, getattr(own, measure)) for measure in ("flag_rate", "recall", "precision")
    ]
    return [segment.value, *rates, _marked(segment, "calibration", label, own.share), percent(own.probability)]


def _marked(segment: Segment, measure: str, label: int | None, share: Proportion) -> str:
    gap = next((gap for gap in segment.gaps if (gap.measure, gap.label) == (measure, label)), None)
    return share_in_table(share).replace("\n", (" ▲" if gap.found > gap.usual else " ▼") + "\n" if gap else "\n")
