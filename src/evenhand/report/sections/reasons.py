"""Why the champion predicts what it does: its leading columns and words, and a few rules that come close to it."""

from dataclasses import replace
from itertools import groupby

import numpy as np

from evenhand.champion.importance import Effect, Influence
from evenhand.champion.paired import paired_difference
from evenhand.champion.simple_tree import Condition, SimpleTree, imitate
from evenhand.champion.telling_words import telling_words
from evenhand.report.results import Results, Row
from evenhand.report.wording import METRIC_NAMES, Point, joined, percent, quoted, score
from evenhand.scoring.objective import Objective
from evenhand.table.notation import Notation
from evenhand.table.schema import Schema
from evenhand.table.writing import shortened, written

COLUMNS_SHOWN, TEXTS_SHOWN, CLASSES_SHOWN = 12, 2, 2
NOTICEABLE = 0.04  # of the square root of a chance, so that rare classes count: from 1% to 2%, or from 50% to 56%
TURN = 0.2  # a course that comes back by this share of its range has turned


def summarise(results: Results) -> Row:
    importance, words = results.verdict.importance, _telling_words(results)
    effects = (effect_of(one.column, one.effect, results.schema) for one in importance if one.effect)
    return {
        "point": leaning(importance, results.metric_name),
        "importance": importance[:COLUMNS_SHOWN],
        "effects": list(filter(None, effects)),
        "words": {
            name: [(results.labels[at], found[at]) for at in results.by_size if at in found]
            for name, found in words.items()
            if found
        },
        "tree": _tree(results, words),
    }


def leaning(importance: list[Influence], metric: str) -> Point:
    used = [one for one in importance if round(one.loss, 3) > 0]
    if not used:
        return Point("No single column matters to the champion.", f"Shuffling any one leaves its {metric} no worse.")
    detail = f"Shuffling that column among rows that it did not learn from worsens {metric} by {score(used[0].loss)}."
    if used[1:]:
        detail += f" After it: {joined([quoted(one.column) for one in used[1:3]])}."
    return Point(f"The champion leans most on {quoted(used[0].column)}.", detail)


def _telling_words(results: Results) -> dict[str, dict[int, list[str]]]:
    table, held_out = results.table, results.verdict.expected.predictions
    names = [one.column for one in results.verdict.importance if table.kinds[one.column] == "text" and one.sway]
    return {
        name: telling_words(table.features[name].take(held_out.positions), held_out.predicted, results.settings.seed)
        for name in names[:TEXTS_SHOWN]
    }


def effect_of(column: str, effect: Effect, schema: Schema) -> Row | None:
    """The classes whose chances the column moves most. Of two classes only the rarer: the other is its mirror."""
    kind, moves = schema.kinds[column], np.ptp(np.sqrt(effect.chances), axis=0)
    classes = [at for at in np.argsort(-moves, kind="stable")[:CLASSES_SHOWN] if moves[at] > NOTICEABLE]
    if not classes:
        return None
    if len(moves) == 2:
        classes = [effect.chances.mean(axis=0).argmin()]
    notation = schema.notation(column)
    values = [shortened(own) if isinstance(own, str) else written(own, kind, notation, 4) for own in effect.values]
    rows = [(schema.classes[at], effect.chances[:, at].tolist()) for at in classes]
    claim = f"{quoted(rows[0][0])} is {_course(rows[0][1], values, kind)}."
    return {"column": column, "claim": claim, "steps": values, "classes": rows}


def _course(chances: list[float], values: list[str], kind: str) -> str:
    top, bottom, turn = int(np.argmax(chances)), int(np.argmin(chances)), TURN * np.ptp(chances)
    if kind == "category":
        return f"likeliest with {quoted(values[top])} and least likely with {quoted(values[bottom])}"
    if chances[top] - max(chances[0], chances[-1]) > turn:
        return f"likeliest around {values[top]}"
    if min(chances[0], chances[-1]) - chances[bottom] > turn:
        return f"least likely around {values[bottom]}"
    higher, lower = ("later dates", "earlier dates") if kind == "date" else ("higher values", "lower values")
    return f"likelier at {higher if chances[-1] > chances[0] else lower}"


def _tree(results: Results, words: dict[str, dict[int, list[str]]]) -> Row | None:
    askable = {name: sorted(set().union(*found.values())) for name, found in words.items()}
    tree = imitate(results.table, results.verdict, askable, results.settings.seed)
    if not tree or len(tree.leaves) == 1:
        return None
    rules = [
        {"when": rule_text(leaf.conditions, results.schema), "label": results.labels[leaf.label], "leaf": leaf}
        for leaf in sorted(tree.leaves, key=lambda leaf: (results.by_size.index(leaf.label), -leaf.rows))
    ]
    return {"point": _against_the_champion(tree, results), "rules": rules}


def _against_the_champion(tree: SimpleTree, results: Results) -> Point:
    objective, scored = Objective.of(results.settings.goal, results.labels), tree.scored
    objective = replace(objective, metric=objective.decision_metric)  # rules give classes, not probabilities
    gap = paired_difference(scored, replace(scored, predicted=tree.predicted), objective, results.settings.seed)
    lost, metric = objective.sign * gap.value, METRIC_NAMES[objective.metric]
    low, high = sorted(objective.sign * end for end in (gap.low, gap.high))
    cost = f"give up {score(lost)} of {metric}" if low > 0 else "cannot be told from the champion on these rows"
    detail = (
        f"On {len(scored.truth):,} rows that neither learned from, their {metric} is {score(gap.other)} and the "
        f"champion's {score(gap.this)}; the loss lies between {score(low)} and {score(high)}. "
        f"They agree with the champion on {percent(np.mean(tree.predicted == scored.predicted))} of those rows."
    )
    given = {leaf.label for leaf in tree.leaves}
    if never := [quoted(results.labels[at]) for at in results.by_size if at not in given]:
        detail += f" No rule gives {joined(never)}."
    return Point(
        f"{len(tree.leaves)} rules {'do better than the champion on these rows' if high < 0 else cost}.", detail
    )


def rule_text(conditions: tuple[Condition, ...], schema: Schema) -> list[str]:
    """A phrase for each column that the rule asks about."""
    names = [condition.column for condition in conditions]
    together = groupby(sorted(conditions, key=lambda own: names.index(own.column)), lambda own: own.column)
    return [f"{name} {_phrase(list(own), schema.kinds[name], schema.notation(name))}" for name, own in together]


def _phrase(conditions: list[Condition], kind: str, notation: Notation) -> str:
    yes, no = ([_named(own.value) for own in conditions if own.holds == side] for side in (True, False))
    if kind == "text":
        return " and ".join(f"{verb} {joined(words)}" for verb, words in (("has", yes), ("lacks", no)) if words)
    edges = {own.holds: written(own.value, kind, notation) for own in conditions if isinstance(own.value, float)}
    if edges and "blank" not in yes:
        return f"is {_limits(edges, kind)}{' (or blank)' * all(own.or_blank for own in conditions)}"
    return f"is {yes[-1]}" if yes else f"is not {' or '.join(no)}"


def _limits(edges: dict[bool, str], kind: str) -> str:
    """`edges` holds the lower limit under True and the upper under False."""
    words = {True: "after", False: "up to"} if kind == "date" else {True: "over", False: "at most"}
    return " and ".join(f"{word} {edges[side]}" for side, word in words.items() if side in edges)


def _named(value: float | str | None) -> str:
    return "blank" if value is None else quoted(shortened(str(value)))
