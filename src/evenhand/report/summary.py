"""Everything that the report says, as plain values for the templates."""

from dataclasses import dataclass

from evenhand.report.paper.paragraph import Methods, methods_paragraph
from evenhand.report.results import Results, Row
from evenhand.report.sections import (
    averages,
    budgets,
    classes,
    curves,
    leaderboard,
    methods,
    queue,
    reasons,
    remedies,
    segments,
    verdict,
)


@dataclass(frozen=True)
class Summary:
    results: Results
    verdict: verdict.Recommendation
    averages: averages.Averages
    remedies: remedies.Remedies
    board: leaderboard.Board
    classes: classes.Classes
    curves: curves.Curves
    budgets: list[budgets.View]
    queue: queue.Queue
    segments: segments.Breakdown | None
    methods: Row
    paper: Methods
    reasons: Row


def summarise(results: Results) -> Summary:
    return Summary(
        results=results,
        verdict=verdict.summarise(results),
        averages=averages.summarise(results),
        remedies=remedies.summarise(results),
        board=leaderboard.summarise(results),
        classes=classes.summarise(results),
        curves=curves.summarise(results),
        budgets=budgets.summarise(results),
        queue=queue.summarise(results),
        segments=segments.summarise(results),
        methods=methods.summarise(results),
        paper=methods_paragraph(results),
        reasons=reasons.summarise(results),
    )
