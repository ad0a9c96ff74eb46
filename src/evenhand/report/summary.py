"""Everything that the report says, as plain data for the templates."""

from evenhand.report.paper.paragraph import methods_paragraph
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


def summarise(results: Results) -> Row:
    return {
        "results": results,
        "verdict": verdict.summarise(results),
        "averages": averages.summarise(results),
        "remedies": remedies.summarise(results),
        "board": leaderboard.summarise(results),
        "classes": classes.summarise(results),
        "curves": curves.summarise(results),
        "budgets": budgets.summarise(results),
        "queue": queue.summarise(results),
        "segments": segments.summarise(results),
        "methods": methods.summarise(results),
        "paper": methods_paragraph(results),
        "reasons": reasons.summarise(results),
    }
