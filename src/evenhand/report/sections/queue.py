"""A review queue: the surest answers stand, and people look at the rest."""

from dataclasses import dataclass
from typing import TypedDict

from evenhand.champion.promises import Review
from evenhand.report.charts.grammar import Spec
from evenhand.report.results import MOST_CLASSES, Results
from evenhand.report.sections.promises import review
from evenhand.report.wording import Point, asked, in_prose, percent, quoted, score, share_in_table
from evenhand.scoring.budgets import Budget, ClassInQueue, class_in_queue, handled_alone

STEPS = 20
LEVELS = (0.5, 0.25, 0.75, 0.9)  # the shares for which each class is shown; the first is put in words


class View(TypedDict):
    name: str
    claim: str
    detail: str
    table: list[list[str]]


@dataclass(frozen=True)
class Queue:
    point: Point
    curve: list[Spec]
    marks: list[Spec]
    views: list[View]


def summarise(results: Results) -> Queue:
    steps = handled_alone(results.predictions, [step / STEPS for step in range(1, STEPS + 1)])
    levels = [step for share in LEVELS for step in steps if step.share == share] or steps[-1:]
    bars = {f"{asked(step.share)} handled alone (confidence from {score(step.bar)})": step.bar for step in levels}
    queue = results.verdict.review
    if queue and queue.bar <= 1:
        bars = {f"Your bar (confidence from {score(queue.bar)})": queue.bar} | bars
    point = review(results) or Point(
        f"The surest {asked(levels[0].share)} of answers are right {percent(levels[0].precision.value)} of the time.",
        f"All of them together are right {in_prose(steps[-1].precision)} of the time. "
        "Set review.accuracy to have the unsure rows marked.",
    )
    return Queue(point, [_on_curve(step) for step in steps], _marks(queue) if queue else [], _views(results, bars))


def _marks(queue: Review) -> list[Spec]:
    asked_for = {"y": queue.accuracy, "text": f"you asked for {asked(queue.accuracy)}"}
    return [asked_for, {"x": queue.handled.value, "text": "your bar"}] if queue.bar <= 1 else [asked_for]


def _views(results: Results, bars: dict[str, float]) -> list[View]:
    classes = {at: class_in_queue(results.predictions, at, [*bars.values()]) for at in results.watched[:MOST_CLASSES]}
    return [_view(results, name, {at: own[bar] for at, own in classes.items()}) for bar, name in enumerate(bars)]


def _on_curve(step: Budget) -> Spec:
    right = step.precision
    return {
        "handled": step.share,
        "confidence": step.bar,
        "accuracy": right.value,
        "low": right.low,
        "high": right.high,
    }


def _view(results: Results, name: str, classes: dict[int, ClassInQueue]) -> View:
    rows = results.verdict.expected.classes
    measured = {results.labels[at]: own for at, own in classes.items() if rows[at]["measurable"]}
    claim, detail = _worst_served(measured or {results.labels[at]: own for at, own in classes.items()})
    table = [
        [results.labels[at], f"{rows[at]['support']:,}", *map(share_in_table, (own.alone, own.recall, own.lost))]
        for at, own in classes.items()
    ]
    return View(name=name, claim=claim, detail=detail, table=table)


def _worst_served(classes: dict[str, ClassInQueue]) -> Point:
    lost = max(classes, key=lambda label: classes[label].lost.value)
    seen = min(classes, key=lambda label: classes[label].alone.value)
    detail = f"{quoted(seen)} is reviewed most: people see {percent(1 - classes[seen].alone.value)} of its rows."
    if not classes[lost].lost.value:
        return Point("No row of these classes gets a wrong answer unseen.", detail)
    harm = f"{in_prose(classes[lost].lost)} of its rows get a wrong answer unseen"
    return Point(f"{quoted(lost)} suffers most: {harm}.", detail)
