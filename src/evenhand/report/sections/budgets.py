"""What a budget buys: acting on only so many rows, the likeliest of a class first."""

from typing import TypedDict

from evenhand.report.charts.grammar import Spec, columns
from evenhand.report.results import MOST_CLASSES, Results
from evenhand.report.wording import TIMES, asked, in_prose, quoted, score, share_in_table
from evenhand.scoring.budgets import Budget, for_class

BUDGETS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5)
LEAST_ROWS = 10  # a budget that buys fewer shows nothing


class View(TypedDict):
    name: str
    claim: str
    detail: str
    table: list[list[str]]
    chart: Spec


def summarise(results: Results) -> list[View]:
    return [_view(results, label) for label in results.watched[:MOST_CLASSES]]


def _view(results: Results, label: int) -> View:
    name, rows = results.labels[label], sum(row["support"] for row in results.classes)
    rates = [own.wanted for own in results.verdict.requirements if (own.label, own.measure) == (name, "rate")]
    shares = {*(share for share in BUDGETS if share * rows >= LEAST_ROWS), *rates}
    budgets = for_class(results.predictions, label, sorted(shares)) or for_class(results.predictions, label, [1.0])
    telling = rates[0] if rates else results.shares[label]  # at its own share, a perfect model finds the whole class
    told = min(budgets, key=lambda own: abs(own.share - telling))
    points = [
        {"budget": own.share, "measure": measure, "value": share.value, "low": share.low, "high": share.high}
        for own in budgets
        for measure, share in (("precision", own.precision), ("recall", own.recall))
    ]
    marks = [{"x": rate, "text": "your budget", "raised": True} for rate in rates]
    return View(
        name=name,
        claim=f"Acting on the likeliest {asked(told.share)} of rows finds {in_prose(told.recall)} of {quoted(name)}.",
        detail=f"Of the rows acted on, {in_prose(told.precision)} are {quoted(name)}: "
        f"{_times(told.lift.value)} as many as if they were picked at random.",
        table=[_line(own, own.share in rates) for own in budgets],
        chart={"rows": columns(points), "marks": columns(marks)},
    )


def _line(budget: Budget, required: bool) -> list[str]:
    figures = share_in_table(budget.precision), share_in_table(budget.recall), share_in_table(budget.lift, _times)
    return [asked(budget.share) + (" (yours)" if required else ""), *figures, score(budget.bar)]


def _times(lift: float) -> str:
    return f"{lift:,.{int(lift < 10)}f}{TIMES}"
