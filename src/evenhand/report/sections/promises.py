"""What the user asked of the champion, whether it delivers, and at what price."""

from collections.abc import Iterator

from evenhand.champion.promises import Outcome
from evenhand.report.results import Results
from evenhand.report.wording import METRIC_NAMES, Point, asked, in_prose, percent, quoted, score
from evenhand.scoring.objective import acceptable


def wish(outcome: Outcome) -> str:
    kind = "budget" if outcome.measure == "rate" else f"required {outcome.measure}"
    return f"{kind} of {asked(outcome.wanted)}"


def requirements(results: Results) -> Iterator[Point]:
    for outcome in results.verdict.requirements:
        tested = f"; the test rows gave {in_prose(outcome.test)}" if outcome.test else ""
        yield Point(
            f"The {wish(outcome)} for {quoted(outcome.label)} {_status(outcome)}.",
            f"Expect {in_prose(outcome.expected)}{tested}. {_other_side(results, outcome)}",
        )
    if cost := price(results):
        yield cost


def price(results: Results) -> Point | None:
    if not (paid := results.verdict.price):
        return None
    subject = "The requirement costs" if len(results.verdict.requirements) == 1 else "The requirements cost"
    if round(paid.amount, 3) <= 0:
        return Point(f"{subject} no {METRIC_NAMES[paid.metric]}.", "Left free, the model would score no better.")
    return Point(
        f"{subject} {score(paid.amount)} in {METRIC_NAMES[paid.metric]}.",
        "Left free, the model would score that much better. The scores above include this cost.",
    )


def review(results: Results) -> Point | None:
    if not (queue := results.verdict.review):
        return None
    if queue.bar > 1:
        return Point(
            f"No rows can skip review and be right {asked(queue.accuracy)} of the time.",
            "Every row is marked for review. Ask for a lower review.accuracy.",
        )
    tested = f"; the test rows gave {in_prose(queue.test)}" if queue.test else ""
    return Point(
        f"The model can handle {percent(queue.handled.value)} of the rows alone.",
        f"You asked that they be right {asked(queue.accuracy)} of the time. Expect {in_prose(queue.right)}{tested}. "
        f"Rows with a confidence under {score(queue.bar)} are marked for review.",
    )


def _status(outcome: Outcome) -> str:
    if outcome.status != "too close to tell":
        return f"is {outcome.status}"
    least, most = acceptable(outcome.measure, outcome.wanted)
    return f"looks {'met' if least <= outcome.expected.value <= most else 'missed'}, but is too close to be sure"


def _other_side(results: Results, outcome: Outcome) -> str:
    own = results.verdict.expected.classes[results.labels.index(outcome.label)]
    precision = f"Of the rows that then get the class, {percent(own['precision'])} belong to it."
    recall = f"The model finds {percent(own['recall'])} of the class."
    return {"recall": precision, "precision": recall, "rate": f"{precision} {recall}"}[outcome.measure]
