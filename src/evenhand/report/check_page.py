"""What `evenhand check` says: its page, its JSON and its lines for the terminal."""

from collections.abc import Iterator
from pathlib import Path

from evenhand.champion.paired import Difference
from evenhand.files import write_json, write_text
from evenhand.findings import counted
from evenhand.monitoring.checkup import Checkup, Scored, goal_of
from evenhand.monitoring.drift import ColumnCheck
from evenhand.report.rendering import render
from evenhand.report.results import Row
from evenhand.report.wording import DASH, METRIC_NAMES, Point, capital, change, interval, joined, percent, quoted, score
from evenhand.scoring.metrics import direction
from evenhand.table.notation import Notation
from evenhand.table.writing import shortened, written

NOTICEABLE = 0.05  # a shortfall that needs a word, even where the promise holds
SLIGHT = 0.005  # a column whose shuffling costs less is one that the champion hardly depends on


def write_check(checkup: Checkup, file_name: str, folder: Path) -> None:
    metric, notation = goal_of(checkup.predictor).metric, checkup.predictor.schema.notation
    columns = [_column_row(column, notation(column.name)) for column in checkup.columns]
    metrics = dict.fromkeys((metric, "f1_macro", "f1_weighted"))
    facts = {"checkup": checkup, "columns": columns, "metric": metric, "metrics": metrics, "file": file_name}
    write_text(folder / "check.html", render("check.html", **facts, answers=answers(checkup), vega=None))
    write_json(folder / "check.json", as_json(checkup))


def as_json(checkup: Checkup) -> Row:
    scored, gap, predictor = checkup.scored, checkup.against, checkup.predictor
    changes = {own.name: _what_changed(own, predictor.schema.notation(own.name)) for own in checkup.columns}
    return {
        "drifted": checkup.drifted,
        "holds": checkup.holds,
        "scores": scored and scored.scores,
        "against": gap and {"difference": gap.value, **vars(gap)},
        "metric": goal_of(predictor).metric,
        "rows": checkup.rows,
        "promised": predictor.profile and predictor.profile.promise.scores,
        "changes": {name: changes[name] for name in checkup.drifted},
        "dependence": {own.name: own.summary.dependence for own in checkup.columns if own.summary},
        "classes": scored and [vars(own) for own in scored.classes],
        "unknown_labels": scored and scored.strangers,
        "notes": checkup.notes,
    }


def answers(checkup: Checkup) -> list[Point]:
    """To the three questions: what has drifted, do the scores hold, and is the other champion better?"""
    metric, target = goal_of(checkup.predictor).metric, checkup.predictor.schema.target
    unlabelled = Point("The scores cannot be checked.", f"The file has no labels in a column {quoted(target)}.")
    points = [_drift(checkup), _scores(checkup, checkup.scored, metric) if checkup.scored else unlabelled]
    return points + ([_against(checkup.against, metric)] if checkup.against else [])


def _drift(checkup: Checkup) -> Point:
    drifted, total = [column for column in checkup.columns if column.drifted], len(checkup.predictor.schema.kinds)
    if not drifted:
        if checkup.predictor.profile is None:
            return Point("Drift cannot be checked.", "Every column can be read.")
        return Point("No column has drifted.", "None differs from training by more than luck, and enough to matter.")
    names = joined([quoted(column.name) for column in drifted])
    claim = f"{len(drifted):,} of {counted(total, 'column')} {'has' if len(drifted) == 1 else 'have'} drifted: {names}."
    return Point(claim, _what_to_do(drifted))


def _what_to_do(drifted: list[ColumnCheck]) -> str:
    if ruined := [quoted(own.name) for own in drifted if own.fault]:
        return f"{joined(ruined)} cannot be read. Mend the file before you predict from it."
    if used := [quoted(own.name) for own in drifted if own.summary and (own.summary.dependence or 0) >= SLIGHT]:
        return f"The champion depends on {joined(used)}. If the change is real, not a slip, train again."
    return f"The champion hardly depends on {'it' if len(drifted) == 1 else 'any one of them'}."


def _scores(checkup: Checkup, scored: Scored, metric: str) -> Point:
    found = f"{capital(METRIC_NAMES[metric])} is {score(scored.scores[metric])} ({interval(scored.scores, metric)})"
    found += f" on {counted(scored.rows, 'labelled row')}"
    if checkup.predictor.profile is None:
        return Point("There is no promise to hold the scores to.", f"{found}.")
    promised = checkup.predictor.profile.promise.scores
    found += f", where {score(promised[metric])} ({interval(promised, metric)}) was promised."
    detail = " ".join([found, *_of_classes(scored)])
    if scored.broken == ("strangers",):
        return Point("There are classes that the champion cannot give.", detail)
    if not checkup.holds:
        return Point("The scores do not hold.", detail)
    if direction(metric) * (promised[metric] - scored.scores[metric]) > NOTICEABLE and not _has_one_class(scored):
        return Point("The scores hold: they are lower, but luck could explain it.", detail)
    return Point("The scores hold.", detail)


def _of_classes(scored: Scored) -> Iterator[str]:
    if fallen := [quoted(own.label) for own in scored.classes if own.fallen]:
        yield f"Scores have fallen for {joined(fallen)}."
    if scored.strangers:
        names = joined([quoted(shortened(label)) for label in scored.strangers])
        yield f"Left out: {counted(sum(scored.strangers.values()), 'row')} with labels new to it, {names}."
    if _has_one_class(scored):
        yield "The rows are all of one class, so only that class's scores are judged."


def _has_one_class(scored: Scored) -> bool:
    return sum(own.rows > 0 for own in scored.classes) == 1


def _against(gap: Difference, metric: str) -> Point:
    better = "This" if direction(metric) * gap.value > 0 else "The other"
    claim = "Neither champion is clearly better." if gap.low <= 0 <= gap.high else f"{better} champion is better."
    return Point(
        claim,
        f"On the same rows, this one's {METRIC_NAMES[metric]} is {score(gap.this)} and the other's {score(gap.other)}: "
        f"a difference of {change(gap.value)} ({change(gap.low)} to {change(gap.high)}).",
    )


def _column_row(column: ColumnCheck, notation: Notation) -> Row:
    row = {"check": column, "what": _what_changed(column, notation)}
    if summary := column.summary:
        usual = summary.quantile(0.5) if summary.quantiles else next(iter(summary.common), None)
        row["usual"] = [_shown(value, summary.kind, notation) for value in (usual, column.usual)]
    return row


def _shown(value: float | str | None, kind: str, notation: Notation) -> str:
    if value is None:
        return DASH
    return shortened(value) if isinstance(value, str) else written(value, kind, notation, 4)


def _what_changed(column: ColumnCheck, notation: Notation) -> str:
    if column.fault or not (column.change and column.summary):
        return column.fault or ""
    mark, kind = column.change.mark, column.summary.kind
    value = _shown(mark.value, kind, notation)
    phrases = {
        "blank": "Blank",
        "under": f"{'Before' if kind == 'date' else 'Under'} {value}",
        "up to": f"At most {value}",
        "over": f"{'After' if kind == 'date' else 'Over'} {value}",
        "is": quoted(value),
        "has": f"The word {quoted(value)}",
        "new": f"New values, such as {joined([quoted(shortened(level)) for level in column.new])}",
    }
    before, after = percent(column.change.before), percent(column.change.after)
    return f"{phrases[mark.test]}: {after} of rows, against {before} in training."
