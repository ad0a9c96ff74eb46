"""The answer: what won, what to expect of it, and what might make that wrong."""

from collections.abc import Iterator

import numpy as np

from evenhand.findings import counted
from evenhand.report.results import Results, Row
from evenhand.report.wording import Point, capital, cell_name, interval, joined, percent, quoted, score
from evenhand.scoring.metrics import Tally
from evenhand.scoring.objective import Objective
from evenhand.settings import BASELINE, NO_REMEDY

SIMPLEST_FIRST = (BASELINE, "softmax", "reduction", "tree", "neighbours", "kernel", "bagging", "boosting", "net")


def summarise(results: Results) -> Row:
    members = [
        {"name": cell_name(cell.model, cell.remedy), "weight": weight} for cell, weight in results.verdict.members
    ]
    expected, metric = results.champion["expected"], results.metric
    label, constant = best_constant(results)
    return {
        "table": _table(results),
        "headline": f"{capital(results.metric_name)} to expect on new rows",
        "champion": members[0]["name"] if len(members) == 1 else f"a blend of {len(members)} cells",
        "members": members,
        "points": [_simplest(results), _weakest(results), _tested(results), *_requirements(results)],
        "doubts": list(_doubts(results, label, constant)),
        "ladder": [
            _rung("Champion, expected", "champion", expected, metric),
            _rung("Champion, test rows", "champion", results.champion["test"], metric),
            {"name": "Chance", "kind": "floor", "score": expected["chance"]},
            {"name": "Best constant answer", "kind": "floor", "score": constant},
        ],
    }


def best_constant(results: Results) -> tuple[str, float]:
    """The class that scores best if it is always the answer, and that score. With costs it may be a rare one."""
    objective, support = Objective.of(results.settings.goal, results.labels), results.confusion.sum(axis=1)
    each = np.eye(len(support))
    costs = 1 - each if objective.costs is None else objective.costs
    merits = objective.merit(Tally(each * support, each * support.sum(), support, costs.T * support))
    return results.labels[merits.argmax()], objective.sign * float(merits.max())


def simplest_tie(results: Results) -> Row:
    """The plainest kind of model among the ties, then no remedy, then the better score."""

    def complexity(cell: Row) -> tuple[int, bool]:
        return (*SIMPLEST_FIRST, cell["family"]).index(cell["family"]), cell["remedy"] != NO_REMEDY

    return min((cell for cell in results.finished if cell["tied_with_best"]), key=complexity)


def _table(results: Results) -> str:
    data, sizes = results.data, results.data["classes"]
    largest, smallest = (results.labels[results.by_size[at]] for at in (0, -1))
    columns = sum(kind != "dropped" for kind in data["columns"].values())
    shape = f"{counted(data['rows'], 'row')}, {counted(columns, 'column')} and {len(sizes)} classes"
    if sizes[largest] == sizes[smallest]:
        return f"{shape} of {quoted(data['target'])}, all of one size."
    return (
        f"{shape} of {quoted(data['target'])}, from {quoted(largest)} with {percent(sizes[largest] / data['rows'])} "
        f"of the rows down to {quoted(smallest)} with {percent(sizes[smallest] / data['rows'])}."
    )


def _rung(name: str, kind: str, scores: Row, metric: str) -> Row:
    ends = {end: scores[f"{metric}_{end}"] for end in ("low", "high")}
    return {"name": name, "kind": kind, "score": scores[metric], **ends}


def _simplest(results: Results) -> Point:
    best, simplest, metric = results.finished[0], simplest_tie(results), results.metric
    others = sum(cell["tied_with_best"] for cell in results.finished) - 1
    own = f"Its {results.metric_name} is {score(simplest[metric])}"
    if len(results.finished) == 1:
        return Point(f"Only {best['name']} was scored on every fold.", f"{own}.")
    if not others:
        return Point(f"The best single cell is {best['name']}.", f"{own}, and no other cell ties with it.")
    ties = f"{counted(others, 'other cell')} cannot be told apart from"
    if simplest is best:
        return Point(f"The best single cell is {best['name']}.", f"{own}. {ties} it, but none is simpler.")
    return Point(
        f"The simplest cell that ties with the best is {simplest['name']}.",
        f"{own}, against {score(best[metric])} for {best['name']}: a gap that the luck of the rows could explain.",
    )


def _weakest(results: Results) -> Point:
    weakest = results.verdict.weakest_class
    if weakest["f1"] == 1:
        return Point("No class is weak.", "The champion got every held-out row right.")
    claim = f"The weakest class is {quoted(weakest['label'])}, with an F1 of {score(weakest['f1'])}."
    rows = counted(weakest["support"], "held-out row")
    if not weakest["recall"]:
        return Point(claim, f"It has {rows}, and the champion finds none.")
    return Point(
        claim,
        f"The champion finds {percent(weakest['recall'])} of its {rows}, "
        f"and is right {percent(weakest['precision'])} of the times it names it.",
    )


def _test_disagrees(results: Results) -> bool:
    lows, highs = (
        [results.champion[side][f"{results.metric}_{end}"] for side in ("expected", "test")] for end in ("low", "high")
    )
    return max(lows) > min(highs)


def _tested(results: Results) -> Point:
    test, metric = results.champion["test"], results.metric
    overlap = "does not overlap" if _test_disagrees(results) else "overlaps"
    return Point(
        f"On {counted(len(results.split.test), 'test row')} the champion scored {score(test[metric])}.",
        f"They took no part in any choice. Their interval, {interval(test, metric)}, {overlap} the expected one.",
    )


def _requirements(results: Results) -> Iterator[Point]:
    for wish in results.verdict.requirements:
        outcome = {True: "is met", False: "is not met", None: "could not be tested"}[wish["met"]]
        tested = (
            "The class has no test rows" if wish["met"] is None else f"It is {score(wish['test'])} on the test rows"
        )
        yield Point(
            f"The required {wish['measure']} of {wish['minimum']:g} for {quoted(wish['label'])} {outcome}.",
            f"{tested}; expect {score(wish['expected'])}.",
        )


def _doubts(results: Results, label: str, constant: float) -> Iterator[Point]:
    expected, metric = results.champion["expected"], results.metric
    if not results.verdict.beats_chance:
        yield Point(
            "The champion does not beat chance.",
            f"With the labels shuffled, its {results.metric_name} averages {score(expected['chance'])} "
            f"(p = {expected['chance_p_value']:.2f}). Do not rely on it, or on the comparisons below.",
        )
    elif results.sign * (expected[metric] - constant) <= 1e-7:
        yield Point(f"Always answering {quoted(label)} does at least as well.", f"It scores {score(constant)}.")
    yield from (Point("", finding["message"]) for finding in results.data["findings"] if finding.get("doubt"))
    if _test_disagrees(results):
        yield Point(
            "The test rows disagree with the expected score.", "They may differ in kind from the training rows."
        )
    if any(wish["met"] is False for wish in results.verdict.requirements):
        yield Point("A requirement is not met on the test rows.")
    yield from _thin_classes(results)
    if failed := [cell["name"] for cell in results.cells if cell["status"] == "failed"]:
        yield Point(f"{counted(len(failed), 'cell')} failed.", f"The leaderboard says why for {joined(failed, 2)}.")


def _thin_classes(results: Results) -> Iterator[Point]:
    held_out, tested = results.verdict.expected.classes, results.verdict.test.classes
    if few := [f"{quoted(row['label'])} ({row['support']})" for row in held_out if not row["measurable"]]:
        yield Point(f"Too few held-out rows to measure {joined(few)}.", "Take such a class's scores as rough.")
    if absent := [quoted(row["label"]) for row in tested if not row["support"]]:
        yield Point(f"No test rows for {joined(absent)}.", "The test score covers the other classes only.")
