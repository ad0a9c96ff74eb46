"""The lines with which a run ends."""

from collections.abc import Iterator
from typing import Any

from evenhand.comparison import Comparison

FAILURES_SHOWN = 5


def closing_lines(comparison: Comparison) -> Iterator[str]:
    verdict, metric = comparison.verdict, comparison.settings.metric
    yield f"Champion: {verdict.name}"
    yield f"  Expected on new rows: {_scores(verdict.expected.scores)}"
    yield f"  On the test rows:     {_scores(verdict.test.scores)}"
    if metric not in ("f1_macro", "f1_weighted"):
        expected, test = (_figure(part.scores[metric]) for part in (verdict.expected, verdict.test))
        yield f"  Chosen by {metric}: {expected} expected, {test} on the test rows"
    yield f"  Weakest class: {verdict.weakest_class['label']} (F1 {_figure(verdict.weakest_class['f1'])})"
    for wanted in verdict.requirements:
        outcome = {True: "met", False: "NOT met", None: "not checked, as the class has no test rows"}[wanted["met"]]
        yield (
            f"  Required {wanted['measure']} of {wanted['minimum']:g} for {wanted['label']}: "
            f"{outcome} ({_figure(wanted['test'])} on the test rows)"
        )
    if not verdict.beats_chance:
        yield "Doubt: the champion does no better than chance."
    for finding in (*comparison.prepared.findings, *comparison.split.findings):
        if finding.doubt:
            yield f"Doubt: {finding.message}"
    failed = [cell for cell in comparison.grid.cells if cell.status == "failed"]
    yield from (f"Failed: {cell.name}: {cell.note}" for cell in failed[:FAILURES_SHOWN])
    if len(failed) > FAILURES_SHOWN:
        yield f"Failed: {len(failed) - FAILURES_SHOWN} more cells, listed in the report"


def _scores(scores: dict[str, Any]) -> str:
    macro, low, high, weighted = (
        _figure(scores[name]) for name in ("f1_macro", "f1_macro_low", "f1_macro_high", "f1_weighted")
    )
    return f"macro F1 {macro} (95% interval {low} to {high}), weighted F1 {weighted}"


def _figure(value: float | None) -> str:
    return "unknown" if value is None else f"{value:.3f}"
