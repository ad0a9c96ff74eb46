"""A small tree that imitates the champion, as rules in the user's own units, and what it gives up."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from evenhand.champion.marks import quantities
from evenhand.champion.verdict import Verdict
from evenhand.learning.rows import thin
from evenhand.scoring.predictions import Predictions
from evenhand.table.table import Table
from evenhand.table.words import holding, word_sets

MOST_RULES, MOST_CONDITIONS, LEAST_GAIN = 10, 5, 0.002
LEARNED_ROWS, SCORED_ROWS, FEWEST_ROWS = 4000, 20_000, 3
MOST_COLUMNS, MOST_LEVELS = 15, 20


@dataclass(frozen=True)
class Condition:
    """A number or date is over `value`, a category is `value`, a text has the word, or (None) a cell is blank."""

    column: str
    value: float | str | None
    holds: bool = True
    or_blank: bool = False  # blanks go this way too


@dataclass(frozen=True)
class Leaf:
    conditions: tuple[Condition, ...]
    label: int
    rows: int  # of the scored rows
    hits: int


@dataclass(frozen=True)
class SimpleTree:
    leaves: list[Leaf]
    scored: Predictions  # the champion's, for rows that the tree did not learn from
    predicted: np.ndarray  # the tree's, for the same rows


def imitate(table: Table, verdict: Verdict, words: Mapping[str, Sequence[str]], seed: int) -> SimpleTree | None:
    """It learns the champion's held-out decisions. `words` are those of each text column that it may ask about."""
    held_out = verdict.expected.predictions
    learned, scored = lesson_and_exam(verdict)
    if len(learned) < 2 * FEWEST_ROWS or not len(scored.truth):
        return None
    kept, weights = thin(held_out.predicted[learned], LEARNED_ROWS, seed)
    decisions, positions = held_out.predicted[learned[kept]], held_out.positions[learned[kept]]
    names = [influence.column for influence in verdict.importance[:MOST_COLUMNS]]
    rows = table.features[names].take(np.concatenate([positions, scored.positions]))
    asked = [_questions(rows[name], table.kinds[name], words.get(name, ()), len(positions)) for name in names]
    questions = [question for own, _ in asked for question in own]
    if not questions:
        return None
    lesson, exam = np.split(np.column_stack([amounts for _, amounts in asked]), [len(positions)])
    # scikit-learn's trees work in single precision, which ranks survive and large numbers do not.
    ranks = pd.DataFrame(lesson).rank(method="dense").to_numpy()
    model = _fitted_tree(ranks, decisions, weights, seed)
    leaves, predicted, reader = [], np.zeros(len(exam), dtype=int), _Reader(model, questions, lesson, ranks, exam)
    for conditions, label, reached in reader.leaves(0, np.ones(len(exam), bool)):
        predicted[reached] = label
        leaves.append(Leaf(conditions, label, int(reached.sum()), int((scored.truth[reached] == label).sum())))
    return SimpleTree(leaves, scored, predicted)


def _fitted_tree(ranks: np.ndarray, decisions: np.ndarray, weights: np.ndarray, seed: int) -> DecisionTreeClassifier:
    model = DecisionTreeClassifier(
        max_leaf_nodes=MOST_RULES,
        max_depth=MOST_CONDITIONS,
        min_samples_leaf=FEWEST_ROWS,
        min_impurity_decrease=max(LEAST_GAIN, FEWEST_ROWS / len(ranks)),
        random_state=seed,
    )
    # Halfway to equal classes: rare ones get rules of their own, and the commonest keeps its rows.
    return model.fit(ranks, decisions, weights / np.sqrt(np.bincount(decisions, weights)[decisions]))


def lesson_and_exam(verdict: Verdict) -> tuple[np.ndarray, Predictions]:
    """Which held-out predictions to learn from, and the test rows' predictions, or else the last third's."""
    held_out = verdict.expected.predictions
    once = held_out.once
    if verdict.test:
        learned, exam, rows = once, verdict.test.predictions, np.arange(len(verdict.test.predictions.truth))
    else:
        late = np.isin(held_out.groups[once], held_out.groups[once[2 * len(once) // 3 :]])
        learned, exam, rows = once[~late], held_out, once[late]
    return learned, exam.take(rows[:: 1 + len(rows) // SCORED_ROWS])


def _questions(values: pd.Series, kind: str, words: Sequence[str], learned: int) -> tuple[list[Condition], np.ndarray]:
    """What the tree may ask of a column, and the rows' answers. A question of amount has no threshold yet: NaN."""
    name = str(values.name)
    if kind == "text":
        return [Condition(name, word) for word in words], holding(word_sets(values), words)
    if kind == "category":
        levels = values.iloc[:learned].value_counts().index[:MOST_LEVELS]
        chosen = levels.get_indexer(values)[:, None] == np.arange(len(levels))
        return [Condition(name, level) for level in (None, *levels)], np.column_stack([values.isna(), chosen])
    return [Condition(name, np.nan)], quantities(values, kind)


@dataclass(frozen=True)
class _Reader:
    """Turns the fitted tree into rules with round thresholds. Rows are scored by those, so what is shown is scored."""

    model: Any
    questions: list[Condition]
    lesson: np.ndarray
    ranks: np.ndarray
    exam: np.ndarray

    def leaves(self, node: int, reached: np.ndarray) -> Iterator[tuple[tuple[Condition, ...], int, np.ndarray]]:
        labels = self._labels(node)
        if len(labels) == 1:  # a split that leads to one class either way tells nothing
            yield (), labels.pop(), reached
            return
        tree = self.model.tree_
        yes, no, answers = self._split(node)
        for condition, child, own in (
            (yes, tree.children_right[node], answers),
            (no, tree.children_left[node], ~answers),
        ):
            for later, label, rows in self.leaves(child, reached & own):
                yield (condition, *later), label, rows

    def _labels(self, node: int) -> set[int]:
        tree = self.model.tree_
        if tree.children_left[node] < 0:
            return {int(self.model.classes_[tree.value[node].argmax()])}
        return self._labels(tree.children_left[node]) | self._labels(tree.children_right[node])

    def _split(self, node: int) -> tuple[Condition, Condition, np.ndarray]:
        tree = self.model.tree_
        at, threshold = tree.feature[node], tree.threshold[node]
        name, value, amounts = self.questions[at].column, self.questions[at].value, self.exam[:, at]
        if not isinstance(value, float):
            return Condition(name, value), Condition(name, value, holds=False), amounts > 0
        if np.isinf(threshold):
            return Condition(name, None), Condition(name, None, holds=False), np.isnan(amounts)
        lesson, ranks, blanks_over = self.lesson[:, at], self.ranks[:, at], not tree.missing_go_to_left[node]
        edge = roundest(lesson[ranks <= threshold].max(), lesson[ranks > threshold].min())
        blanks = bool(np.isnan(lesson).any() or np.isnan(amounts).any())
        over = Condition(name, edge, or_blank=blanks and blanks_over)
        up_to = Condition(name, edge, holds=False, or_blank=blanks and not blanks_over)
        return over, up_to, np.where(np.isnan(amounts), blanks_over, amounts > edge)


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits from `low` up to, but short of, `high`."""
    for places in range(-15, 16):
        for edge in (round(float(low + high) / 2, places), round(float(low), places)):
            if low <= edge < high:
                return edge
    return float(low)
