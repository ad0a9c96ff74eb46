"""What each remedy for imbalance did, measured against the same model without one."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from evenhand.findings import counted
from evenhand.report.candidates import Candidate
from evenhand.report.results import Results, Row
from evenhand.report.wording import (
    DASH,
    NEGLIGIBLE,
    TIMES,
    Point,
    candidate_name,
    change,
    joined,
    percent,
    score,
)
from evenhand.scoring.metrics import direction
from evenhand.settings import BASELINE, NO_REMEDY, TUNED

HEAT_METRICS = ("f1_macro", "f1_weighted", "recall_macro", "precision_macro", "mcc", "accuracy")
FAMILY_NAMES = {
    "softmax": "softmax regression",
    "reduction": "reductions to two classes",
    "tree": "single trees",
    "neighbours": "nearest neighbours",
    "kernel": "kernel machines",
    "bagging": "forests",
    "boosting": "boosting",
    "net": "neural nets",
}


@dataclass(frozen=True)
class Record:
    """What one remedy did."""

    remedy: str
    change: float  # on average over the models
    helped: dict[str, list[str]]  # by family: each model with its change, largest first
    hurt: dict[str, list[str]]
    weight: float  # in the champion
    members: list[str]  # the models that use it there


class Count(NamedTuple):
    text: str
    share: float  # of the largest count


@dataclass(frozen=True)
class Remedies:
    heat: dict[str, list[Row]]  # by metric
    effects: list[Row]
    trades: list[Row]
    records: list[Record]
    points: list[Point]
    trained_on: dict[str, list[Count]]  # by remedy, for each class


def summarise(results: Results) -> Remedies:
    trials = {cell.model for cell in results.candidates if cell.family == TUNED}
    effects = [effect for effect in results.effects if effect["model"] not in trials]
    judged = [_judged(effect, results.sign) for effect in effects if effect["metric"] == results.metric]
    trades, records = _trades(effects), _records(results, judged)
    return Remedies(
        heat={metric: _heat(results, metric) for metric in dict.fromkeys((results.metric, *HEAT_METRICS))},
        effects=judged,
        trades=trades,
        records=records,
        points=list(_points(results, judged, trades, records)),
        trained_on=_trained_on(results),
    )


def _heat(results: Results, metric: str) -> list[Row]:
    """Models run best first. `shade` runs from the worst learner to the best, or the baseline would wash it out."""
    grid = [cell for cell in results.candidates if cell.family != TUNED]
    models = list(dict.fromkeys(cell.model for cell in grid))
    learners = [cell for cell in results.learners if cell.family != TUNED]
    merits = [direction(metric) * cell.scores[metric] for cell in learners or results.finished]
    best, span = max(merits), (max(merits) - min(merits)) or 1e-9

    def tile(cell: Candidate) -> Row:
        place = {"model": cell.model, "remedy": cell.remedy, "note": cell.note}
        if not cell.finished:
            return place | {"shade": None, "text": {"ok": "lost race", "failed": "failed"}.get(cell.status, DASH)}
        shade = 1 - (best - direction(metric) * cell.scores[metric]) / span
        return place | {"shade": min(max(shade, 0), 1), "text": score(cell.scores[metric])}

    grid.sort(key=lambda cell: (models.index(cell.model), results.settings.remedies.index(cell.remedy)))
    return [tile(cell) for cell in grid]


def _judged(effect: Row, sign: int) -> Row:
    worst, best = sorted((sign * effect["effect_low"], sign * effect["effect_high"]))
    return effect | {"outcome": "helped" if worst > 0 else "hurt" if best < 0 else "unclear"}


def _trades(effects: list[Row]) -> list[Row]:
    changes = {(row["model"], row["remedy"], row["metric"]): row["effect"] for row in effects if row["model"]}
    return [
        {"cell": candidate_name(model, remedy), "remedy": remedy, "recall": recall}
        | {"precision": changes[model, remedy, "precision_macro"]}
        for (model, remedy, metric), recall in changes.items()
        if metric == "recall_macro"
    ]


def _direction(effect: Row, results: Results) -> int:
    """1 for better and -1 for worse, clearly or not; 0 for next to no change."""
    if effect["outcome"] == "unclear" and abs(effect["effect"]) < NEGLIGIBLE:
        return 0
    return 1 if results.sign * effect["effect"] > 0 else -1


def _records(results: Results, judged: list[Row]) -> list[Record]:
    """Best on average first."""
    family_of = {cell.model: cell.family for cell in results.candidates}

    def families(remedy: str, sign: int) -> dict[str, list[str]]:
        moved: dict[str, list[str]] = {}
        for row in sorted(judged, key=lambda row: -abs(row["effect"])):
            if row["model"] and (row["remedy"], _direction(row, results)) == (remedy, sign):
                mark = {"helped": " ▲", "hurt": " ▼", "unclear": ""}[row["outcome"]]
                family = FAMILY_NAMES.get(family_of[row["model"]], "others")
                moved.setdefault(family, []).append(f"{row['model']} {change(row['effect'])}{mark}")
        return moved

    def record(mean: Row) -> Record:
        remedy = mean["remedy"]
        members = {cell.model: weight for cell, weight in results.verdict.members if cell.remedy == remedy}
        moved = families(remedy, 1), families(remedy, -1)
        return Record(remedy, mean["effect"], *moved, sum(members.values()), list(members))

    return sorted((record(row) for row in judged if not row["model"]), key=lambda own: -results.sign * own.change)


def _points(results: Results, judged: list[Row], trades: list[Row], records: list[Record]) -> Iterator[Point]:
    if not judged:
        yield _nothing_to_compare(results)
        return
    yield _on_average([row for row in judged if not row["model"]], results)
    pairs = [row for row in judged if row["model"]]
    worse = {(row["remedy"], row["model"]) for row in judged if _direction(row, results) < 0}
    yield from (_kept_all_the_same(own, worse) for own in records if own.weight and (own.remedy, None) in worse)
    if len(pairs) > 1:
        yield _pair_by_pair(pairs, results)
    yield _recall_for_precision(trades)


def _recall_for_precision(trades: list[Row]) -> Point:
    traded = sum(trade["recall"] > 0 > trade["precision"] for trade in trades)
    recall, precision = (sum(trade[key] for trade in trades) / len(trades) for key in ("recall", "precision"))
    return Point(
        f"In {traded or 'none'} of {counted(len(trades), 'candidate')} the remedy bought recall with precision.",
        f"On average macro recall changed by {change(recall)} and macro precision by {change(precision)}.",
    )


def _kept_all_the_same(record: Record, worse: set[tuple[str, str | None]]) -> Point:
    harm = f"It scored worse with {joined(list(record.hurt))}. " if record.hurt else ""
    use = f"The champion uses it with {joined(record.members)}"
    if any((record.remedy, model) in worse for model in record.members):
        use += ", but calibrates each model and sets its own thresholds, which can undo the harm."
    else:
        use += ", which it did not hurt."
    return Point(f"{percent(record.weight)} of the champion uses {record.remedy} all the same.", harm + use)


def _nothing_to_compare(results: Results) -> Point:
    remedies, claim = results.settings.remedies, "This run cannot say."
    if NO_REMEDY not in remedies:
        return Point(claim, "A remedy is measured against the same model without one. Add none to remedies.")
    if len(remedies) == 1:
        return Point(claim, "No remedy was tried. Set remedies=[none,class_weight,smote,threshold] to try some.")
    return Point(claim, "No model was scored on every fold both with a remedy and without one.")


def _on_average(means: list[Row], results: Results) -> Point:
    means = sorted(means, key=lambda row: -results.sign * row["effect"])
    named = {
        outcome: joined([f"{row['remedy']} ({change(row['effect'])})" for row in means if row["outcome"] == outcome])
        for outcome in ("helped", "hurt", "unclear")
    }
    metric = results.metric_name
    claim = f"{metric} improved with {named['helped']}" if named["helped"] else f"no remedy clearly improved {metric}"
    rest = [("The average fell with", named["hurt"]), ("There was no clear change with", named["unclear"])]
    detail = " ".join(f"{opening} {names}." for opening, names in rest if names)
    return Point(f"On average over the models, {claim}.", detail)


def _pair_by_pair(pairs: list[Row], results: Results) -> Point:
    helped, hurt = ([row for row in pairs if row["outcome"] == outcome] for outcome in ("helped", "hurt"))
    gained, lost = len(helped) or "none", len(hurt) or "none"
    claim = f"Of {len(pairs)} candidates with a remedy, {gained} clearly gained and {lost} clearly lost."
    details = []
    if helped:
        most = max(helped, key=lambda row: abs(row["effect"]))
        details.append(
            f"The largest gain is {candidate_name(most['model'], most['remedy'])} ({change(most['effect'])})."
        )
    plain = next(cell for cell in results.finished if cell.remedy == NO_REMEDY)
    if plain.family != BASELINE:
        standing = "ties with the best" if plain.tied_with_best else "is clearly behind the best"
        standing = "is the best of all" if plain is results.finished[0] else standing
        details.append(f"The best model with no remedy, {plain.model}, {standing}.")
    return Point(claim, " ".join(details))


def _trained_on(results: Results) -> dict[str, list[Count]]:
    """The first fold's training rows, for `none` and each remedy that changes or weighs them."""
    counts, weights = results.grid.first_fold.counts, results.grid.first_fold.class_weights
    largest = max(map(max, counts.values()))

    def column(remedy: str) -> list[Count]:
        weighs = len(set(weights[remedy])) > 1
        return [
            Count(f"{rows:,.0f}" + (f" {TIMES} {weight:.3g}" if rows and weighs else ""), rows * weight / largest)
            for rows, weight in zip(counts[remedy], weights[remedy], strict=True)
        ]

    before = column(NO_REMEDY)
    return {NO_REMEDY: before} | {remedy: after for remedy in counts if (after := column(remedy)) != before}
