"""What might make the recommendation wrong."""

from collections.abc import Iterator

import numpy as np

from evenhand.findings import counted
from evenhand.report.results import Results
from evenhand.report.wording import Point, joined, quoted, score
from evenhand.scoring.metrics import METRICS, Tally, direction
from evenhand.scoring.objective import Objective


def doubts(results: Results) -> Iterator[Point]:
    yield from _no_better(results)
    yield from (Point("", finding["message"]) for finding in results.data["findings"] if finding.get("doubt"))
    yield from (Point("", note) for note in results.verdict.notes)
    if disagrees_with_test(results):
        yield Point(
            "The test rows disagree with the expected score.",
            "They may differ in kind, or the model gain much from more rows.",
        )
    if any(outcome.status == "not met" for outcome in results.verdict.requirements):
        yield Point("A requirement is not met.")
    yield from _thin_classes(results)
    if failed := [cell.name for cell in results.failed]:
        yield Point(
            f"{counted(len(failed), 'candidate')} failed.", f"The leaderboard says why for {joined(failed, 2)}."
        )


def best_constant(results: Results, metric: str) -> tuple[str | None, float]:
    """The class that scores best if it is always the answer, and that score. With costs it may be a rare one.

    For a metric of probabilities, the constant answer is the class shares, not a class.
    """
    if metric not in METRICS:
        return None, results.verdict.expected.scores["chance"]
    objective, support = Objective.of(results.settings.goal, results.labels), results.confusion.sum(axis=1)
    each = np.eye(len(support))
    costs = 1 - each if objective.costs is None else objective.costs
    scores = METRICS[metric](Tally(each * support, each * support.sum(), support, costs.T * support), objective.beta)
    best = (direction(metric) * scores).argmax()
    return results.labels[best], float(scores[best])


def disagrees_with_test(results: Results) -> bool:
    sides = [side.scores for side in (results.verdict.expected, results.verdict.test) if side]
    lows, highs = ([side[f"{results.metric}_{end}"] for side in sides] for end in ("low", "high"))
    return max(lows) > min(highs)


def _no_better(results: Results) -> Iterator[Point]:
    expected, (label, constant) = results.verdict.expected.scores, best_constant(results, results.metric)
    if not results.verdict.beats_chance:
        yield Point(
            "The model does no better than chance.",
            f"By chance alone its {results.metric_name} would be {score(expected['chance'])} "
            f"(p = {expected['chance_p_value']:.2f}). Do not rely on it, or on the comparison.",
        )
    elif label is not None and results.sign * (expected[results.metric] - constant) <= 1e-7:
        yield Point(f"Always answering {quoted(label)} does at least as well.", f"It scores {score(constant)}.")


def _thin_classes(results: Results) -> Iterator[Point]:
    held_out, tested = results.verdict.expected.classes, results.verdict.test.classes if results.verdict.test else []
    if few := [f"{quoted(row['label'])} ({row['support']})" for row in held_out if not row["measurable"]]:
        yield Point(f"Too few held-out rows to measure {joined(few)}.", "Take such a class's scores as rough.")
    if absent := [quoted(row["label"]) for row in tested if not row["support"]]:
        yield Point(f"No test rows for {joined(absent)}.", "The test score covers the other classes only.")
