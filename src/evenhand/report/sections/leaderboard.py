"""Every candidate, with what the page shows when one is chosen."""

from dataclasses import dataclass
from typing import TypedDict

from evenhand.findings import counted
from evenhand.report.candidates import Candidate
from evenhand.report.results import Results
from evenhand.report.sections.matrices import Matrix, as_shown, shown_classes
from evenhand.report.sections.promises import price
from evenhand.report.wording import Point, score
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
class Board:
    point: Point
    columns: dict[str, int]  # the direction of each metric
    required: dict[str, list[float]]  # each candidate's figure for each requirement, by the column's title
    requirements: Point | None
    unscored: dict[tuple[str, str], list[str]]  # names, by status and reason
    views: list[View]


def summarise(results: Results) -> Board:
    order = shown_classes(results)
    unscored: dict[tuple[str, str], list[str]] = {}
    for cell in sorted(results.candidates, key=lambda cell: cell.status != "failed"):
        if cell.status != "ok":
            unscored.setdefault((cell.status.replace("_", " "), cell.note), []).append(cell.name)
    return Board(
        point=_leader(results),
        columns={metric: direction(metric) for metric in (results.metric, *COLUMNS)},
        required=_required(results),
        requirements=_who_meets(results),
        unscored=unscored,
        views=[_view(cell, order, results) for cell in results.scored],
    )


def _leader(results: Results) -> Point:
    best, others = results.finished[0], sum(cell.tied_with_best for cell in results.finished) - 1
    ties = f"; {counted(others, 'other')} cannot be told apart from it" if others else ""
    return Point(f"By {results.metric_name}, {best.name} leads with {score(best.scores[results.metric])}{ties}.")


def _required(results: Results) -> dict[str, list[float]]:
    required = {}
    for own in results.verdict.requirements:
        label, tallies = results.labels.index(own.label), (Tally.of(results.confusions[c.key]) for c in results.scored)
        required[f"{own.measure} of {own.label}"] = [float(getattr(tally, own.measure)[label]) for tally in tallies]
    return required


def _who_meets(results: Results) -> Point | None:
    if not results.verdict.requirements:
        return None
    ranks = [rank for rank, cell in enumerate(results.finished, 1) if cell.meets_requirements]
    claim = (
        f"As they stand, {len(ranks) or 'none'} of the {len(results.finished)} candidates can meet what you require."
    )
    detail = (
        f"The order is by {results.metric_name} alone, and a requirement usually costs some of that"
        f"{f', so the first of them is at rank {ranks[0]}' if ranks and ranks[0] > 1 else ''}. "
        "The champion need not be one of them: it takes the strongest probabilities, and moves its own threshold."
    )
    cost = price(results)
    return Point(claim, f"{detail} {cost.claim}" if cost else detail)


def _view(cell: Candidate, order: list[int], results: Results) -> View:
    matrix = results.confusions[cell.key]
    scores = by_class(matrix, results.settings.beta)
    classes = [
        [results.labels[at], f"{scores['support'][at]:,.0f}"]
        + [score(scores[name][at]) for name in ("precision", "recall", "f1")]
        for at in order
    ]
    return View(name=cell.name, note=cell.note, classes=classes, matrix=as_shown(matrix, order))
