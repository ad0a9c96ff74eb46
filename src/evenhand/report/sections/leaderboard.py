"""Every candidate, with what the page shows when one is chosen."""

from dataclasses import dataclass
from typing import TypedDict

from evenhand.findings import counted
from evenhand.report.results import Results, Row
from evenhand.report.sections.matrices import Matrix, as_shown, shown_classes
from evenhand.report.sections.promises import price
from evenhand.report.wording import METRIC_NAMES, Point, joined, score
from evenhand.scoring.metrics import Tally, by_class, direction

COLUMNS = (
    *("f1_macro", "f1_weighted", "precision_macro", "precision_weighted"),
    *("recall_macro", "recall_weighted", "accuracy"),
)


class View(TypedDict):
    name: str
    note: str
    classes: list[list[str]]
    matrix: Matrix


@dataclass(frozen=True)
class Column:
    title: str
    rises: bool  # as a candidate gets better


@dataclass(frozen=True)
class Board:
    point: Point
    columns: dict[str, Column]  # by metric
    cells: list[Row]
    raced: int
    required: dict[str, list[float]]  # each candidate's figure for each requirement, by the column's title
    requirements: Point | None
    unscored: dict[tuple[str, str], list[str]]  # names, by status and reason
    views: list[View]


def summarise(results: Results) -> Board:
    scored, order = [cell for cell in results.cells if cell["status"] == "ok"], shown_classes(results)
    unscored: dict[tuple[str, str], list[str]] = {}
    for cell in sorted(results.cells, key=lambda cell: cell["status"] != "failed"):
        if cell["status"] != "ok":
            unscored.setdefault((cell["status"].replace("_", " "), cell["note"]), []).append(cell["name"])
    return Board(
        point=_leader(results),
        columns={metric: Column(METRIC_NAMES[metric], direction(metric) > 0) for metric in (results.metric, *COLUMNS)},
        cells=scored,
        raced=len(scored) - len(results.finished),
        required=_required(results, scored),
        requirements=_who_meets(results),
        unscored=unscored,
        views=[_view(cell, order, results) for cell in scored],
    )


def _leader(results: Results) -> Point:
    best, others = results.finished[0], sum(cell["tied_with_best"] for cell in results.finished) - 1
    ties = f"; {counted(others, 'other')} cannot be told apart from it" if others else ""
    return Point(f"By {results.metric_name}, {best['name']} leads with {score(best[results.metric])}{ties}.")


def _required(results: Results, cells: list[Row]) -> dict[str, list[float]]:
    def figure(cell: Row, measure: str, label: int) -> float:
        tally = Tally.of(cell["confusion"])
        return float((tally.predicted / tally.rows if measure == "rate" else getattr(tally, measure))[label])

    return {
        f"{own.measure} of {own.label}": [figure(cell, own.measure, results.labels.index(own.label)) for cell in cells]
        for own in results.verdict.requirements
    }


def _who_meets(results: Results) -> Point | None:
    if not results.verdict.requirements:
        return None
    ranks = [str(rank) for rank, cell in enumerate(results.finished, 1) if cell["meets_requirements"]]
    claim = (
        f"As they stand, {len(ranks) or 'none'} of the {len(results.finished)} candidates can meet what you require."
    )
    detail = (
        f"The order is by {results.metric_name} alone, and a requirement usually costs some of that"
        f"{f', so they are at rank {joined(ranks)}' if ranks and ranks[0] != '1' else ''}. "
        "The champion need not be one of them: it takes the strongest probabilities, and moves its own threshold."
    )
    cost = price(results)
    return Point(claim, f"{detail} {cost.claim}" if cost else detail)


def _view(cell: Row, order: list[int], results: Results) -> View:
    scores = by_class(cell["confusion"], results.settings.beta)
    classes = [
        [results.labels[at], f"{scores['support'][at]:,.0f}"]
        + [score(scores[name][at]) for name in ("precision", "recall", "f1")]
        for at in order
    ]
    return View(name=cell["name"], note=cell["note"], classes=classes, matrix=as_shown(cell["confusion"], order))
