"""Macro against weighted: how far apart they are, why, and which to use."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from evenhand.findings import counted
from evenhand.report.results import Results, Row
from evenhand.report.wording import NEGLIGIBLE, Point, joined, percent, quoted, score
from evenhand.scoring.metrics import summarise as scores_of
from evenhand.settings import TUNED

MEASURES = {"f1": "F1", "precision": "precision", "recall": "recall"}
MOVES_SHOWN = 5


@dataclass(frozen=True)
class BothAverages:
    """Of F1, precision or recall."""

    name: str
    macro: float
    weighted: float
    cells: list[Row]
    classes: list[Row]
    moves: list[Row]
    gap: Point
    baseline: Point
    rankings: Point | None


@dataclass(frozen=True)
class Averages:
    measures: dict[str, BothAverages]
    advice: list[Point]


def summarise(results: Results) -> Averages:
    counted_scores = scores_of(results.confusion)  # the classes add up to these, not to scores with an allowance
    measures = {key: _measure(results, key, counted_scores) for key in MEASURES}
    return Averages(measures, list(_advice(results)))


def _measure(results: Results, measure: str, scores: dict[str, float]) -> BothAverages:
    cells = [
        {"cell": cell.name, "model": "tuning trials" if cell.family == TUNED else cell.model}
        | {"macro": cell.scores[f"{measure}_macro"], "weighted": cell.scores[f"{measure}_weighted"]}
        for cell in results.finished
    ]
    learners = {cell.name for cell in results.learners}
    ranked = _with_ranks([cell for cell in cells if cell["cell"] in learners])
    macro, weighted = (scores[f"{measure}_{average}"] for average in ("macro", "weighted"))
    classes = _gap_parts(results.classes, measure, weighted)
    moved = [cell for cell in ranked if cell["macro_rank"] != cell["weighted_rank"]]
    return BothAverages(
        name=MEASURES[measure],
        macro=macro,
        weighted=weighted,
        cells=cells,
        classes=classes,
        moves=sorted(moved, key=lambda cell: -abs(cell["macro_rank"] - cell["weighted_rank"]))[:MOVES_SHOWN],
        gap=_gap(MEASURES[measure], macro, weighted, classes),
        baseline=_baseline(results, measure),
        rankings=_rankings(ranked),
    )


def _gap_parts(classes: list[Row], measure: str, weighted: float) -> list[Row]:
    """Weighted less macro is the mean of (weighted less each class's score), so the parts add up to the gap."""
    return [
        {"label": row["label"], "rows": row["support"], "score": row[measure]}
        | {"weighted": row["share"], "macro": 1 / len(classes)}
        | {"part": (weighted - row[measure]) / len(classes)}
        for row in classes
    ]


def _with_ranks(cells: list[Row]) -> list[Row]:
    """Equal scores share the better rank."""
    return [
        cell | {f"{key}_rank": 1 + sum(other[key] > cell[key] for other in cells) for key in ("macro", "weighted")}
        for cell in cells
    ]


def _gap(name: str, macro: float, weighted: float, classes: list[Row]) -> Point:
    claim = f"On held-out rows the champion's {name} is {score(weighted)} weighted and {score(macro)} macro."
    gap = weighted - macro
    if abs(gap) < NEGLIGIBLE:
        return Point(claim, "Here it hardly matters which you quote.")
    if gap > 0:
        cause, lowered, burden = "smaller", "macro", [row["part"] for row in classes]
    else:
        cause, lowered, burden = "larger", "weighted", [row["weighted"] * (macro - row["score"]) for row in classes]
    heaviest = [classes[at] for at in np.argsort(burden, kind="stable")[:-3:-1] if burden[at] > 0]
    names = joined([f"{quoted(row['label'])} ({score(row['score'])})" for row in heaviest])
    return Point(
        claim,
        f"The gap of {score(abs(gap))} opens because {cause} classes tend to score worse. "
        f"The {lowered} average is held down most by {names}.",
    )


def _baseline(results: Results, measure: str) -> Point:
    """From the leaderboard if `majority` was run, and otherwise worked out for the same rows."""
    run = next((cell for cell in results.finished if cell.model == "majority"), None)
    matrix = results.confusions[(run or results.finished[0]).key]
    if not run:
        support = matrix.sum(axis=1)
        matrix = np.outer(support, np.arange(len(support)) == support.argmax())
    scores, answers = scores_of(matrix), np.flatnonzero(matrix.any(axis=0))
    answer = quoted(results.labels[answers[0]]) if len(answers) == 1 else "the commonest class of its training rows"
    return Point(
        f"The majority baseline scores {score(scores[f'{measure}_weighted'])} weighted "
        f"and {score(scores[f'{measure}_macro'])} macro.",
        f"It always answers {answer}, and is right on {percent(scores['accuracy'])} of the rows.",
    )


def _rankings(cells: list[Row]) -> Point | None:
    if len(cells) < 2:
        return None
    macro, weighted = (np.array([cell[key] for cell in cells]) for key in ("macro", "weighted"))
    swapped = int(((macro[:, None] > macro) & (weighted[:, None] < weighted)).sum())
    pairs = len(cells) * (len(cells) - 1) // 2
    order = f"They put {swapped:,} of {counted(pairs, 'pair')} of candidates in opposite order."
    by_macro = min(cells, key=lambda cell: (cell["macro_rank"], cell["weighted_rank"]))
    by_weighted = min(cells, key=lambda cell: (cell["weighted_rank"], cell["macro_rank"]))
    if by_macro["weighted_rank"] == 1:
        agreed = "They put no two candidates in opposite order."
        return Point(f"Both averages rank {by_macro['cell']} first.", order if swapped else agreed)
    return Point(
        "The two averages pick different winners.",
        f"Macro picks {by_macro['cell']}, which is number {by_macro['weighted_rank']} by weighted. "
        f"Weighted picks {by_weighted['cell']}, number {by_weighted['macro_rank']} by macro. {order}",
    )


def _advice(results: Results) -> Iterator[Point]:
    if len(results.classes) < 2:
        return
    largest, smallest = results.classes[0], results.classes[-1]
    yield Point("Use macro when every class matters, however rare.", _if_ignored(results, smallest, largest))
    yield Point(
        "Use weighted when every row matters equally.",
        f"It describes the class of a typical row. {quoted(largest['label'])} makes up {percent(largest['share'])} "
        f"of it, and {quoted(smallest['label'])} {percent(smallest['share'])}; "
        f"in macro each makes up {percent(1 / len(results.classes))}.",
    )


def _if_ignored(results: Results, smallest: Row, largest: Row) -> str:
    """What the two averages would notice if the champion stopped finding the smallest class that it does find."""
    found = [row for row in results.classes[1:] if row["recall"]]
    if not found:
        return f"The champion finds no row of {quoted(smallest['label'])}, and macro counts that as a full class lost."
    lost, matrix = found[-1], results.confusion.copy()
    matrix[:, largest["number"]] += matrix[:, lost["number"]]
    matrix[:, lost["number"]] = 0
    before, after = scores_of(results.confusion), scores_of(matrix)
    return (
        f"If the champion said {quoted(largest['label'])} wherever it now says {quoted(lost['label'])}, losing that "
        f"class altogether, macro F1 would go from {score(before['f1_macro'])} to {score(after['f1_macro'])}, "
        f"and weighted F1 from {score(before['f1_weighted'])} to {score(after['f1_weighted'])}."
    )
