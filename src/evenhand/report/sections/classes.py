"""The champion's classes, on rows that took no part in choosing it."""

from dataclasses import dataclass

import numpy as np

from evenhand.report.results import Results, Row
from evenhand.report.sections import matrices
from evenhand.report.wording import Point, percent, quoted

PAIRS_SHOWN = 10
MISTAKES_SHOWN = 10


@dataclass(frozen=True)
class Pair:
    """Two classes, and how often each is taken for the other. The commoner mistake comes first."""

    truth: str
    predicted: str
    rows: int
    share: float  # of the true class
    reverse_rows: int


@dataclass(frozen=True)
class Mistake:
    row: int
    truth: str
    predicted: str
    sure: float  # the probability of the prediction
    own: float  # and of the label


@dataclass(frozen=True)
class Classes:
    point: Point
    table: list[Row]
    pairs: list[Pair]
    shown: list[str]  # in a matrix
    matrix: matrices.Matrix
    matrix_note: str
    mistakes: list[Mistake]


def summarise(results: Results) -> Classes:
    pairs, order = _pairs(results), matrices.shown_classes(results)
    return Classes(
        point=_commonest(pairs, results),
        table=[_table_row(results, at) for at in results.by_size],
        pairs=pairs,
        shown=[results.labels[at] for at in order],
        matrix=matrices.as_shown(results.confusion, order),
        matrix_note=matrices.note(results),
        mistakes=_mistakes(results),
    )


def _table_row(results: Results, at: int) -> Row:
    taken, test = results.taken_for(at), results.verdict.test
    mistaken = f"{taken[0]} ({percent(taken[1])})" if taken else ""
    return results.verdict.expected.classes[at] | {"test": test.classes[at] if test else None, "taken_for": mistaken}


def _pairs(results: Results) -> list[Pair]:
    wrong, labels = results.mistakes, results.labels
    both_ways = np.triu(wrong + wrong.T)
    places = np.argwhere(both_ways)[np.argsort(-both_ways[both_ways > 0], kind="stable")[:PAIRS_SHOWN]]
    turned = [(a, b) if wrong[a, b] >= wrong[b, a] else (b, a) for a, b in places]
    return [
        Pair(labels[a], labels[b], round(wrong[a, b]), wrong[a, b] / results.confusion[a].sum(), round(wrong[b, a]))
        for a, b in turned
    ]


def _commonest(pairs: list[Pair], results: Results) -> Point:
    if not pairs:
        return Point("The champion made no mistake.")
    first, wrong = pairs[0], round(results.mistakes.sum())
    if len(results.labels) == 2:
        claim = f"It takes {percent(first.share)} of {quoted(first.truth)} for {quoted(first.predicted)}."
        return Point(claim, f"That is {first.rows:,} of its {wrong:,} wrong answers.")
    return Point(
        f"It confuses {quoted(first.truth)} and {quoted(first.predicted)} most.",
        f"They account for {first.rows + first.reverse_rows:,} of its {wrong:,} wrong answers.",
    )


def _mistakes(results: Results) -> list[Mistake]:
    own, labels = results.predictions, results.labels
    rows, sure, wrong = results.table.rows[own.positions], own.confidence, np.flatnonzero(own.predicted != own.truth)
    surest = wrong[np.argsort(-sure[wrong], kind="stable")]
    _, firsts = np.unique(rows[surest], return_index=True)  # with repeats a row is predicted several times
    return [
        Mistake(int(rows[at]), labels[truth], labels[own.predicted[at]], sure[at], own.probabilities[at, truth])
        for at, truth in ((at, own.truth[at]) for at in surest[np.sort(firsts)[:MISTAKES_SHOWN]])
    ]
