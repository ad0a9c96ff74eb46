"""Confusion matrices, as the page's script takes them."""

from typing import TypedDict

import numpy as np

from evenhand.report.results import MOST_CLASSES, Results


class Matrix(TypedDict):
    totals: list[float]  # of each true class, over all answers
    entries: list[list[int]]  # truth, answer and rows


def shown_classes(results: Results) -> list[int]:
    """Largest first. Of very many classes, those in most of the champion's mistakes."""
    involved = results.mistakes.sum(axis=0) + results.mistakes.sum(axis=1)
    kept = set(np.argsort(-involved, kind="stable")[:MOST_CLASSES].tolist())
    return [at for at in results.by_size if at in kept]


def as_shown(matrix: np.ndarray, order: list[int]) -> Matrix:
    return Matrix(totals=matrix.sum(axis=1)[order].tolist(), entries=entries(matrix, order))


def entries(matrix: np.ndarray, order: list[int]) -> list[list[int]]:
    """Classes are renumbered by `order`. The whole diagonal leads, to fix a chart's axes."""
    ordered = matrix[np.ix_(order, order)].round().astype(int)
    places = [*((at, at) for at in range(len(order))), *(p for p in np.argwhere(ordered).tolist() if p[0] != p[1])]
    return [[truth, predicted, int(ordered[truth, predicted])] for truth, predicted in places]


def note(results: Results) -> str:
    notes = []
    if len(results.labels) > MOST_CLASSES:
        notes.append(f"Only the {MOST_CLASSES} classes in most of the champion's mistakes are shown.")
    if results.settings.split.repeats > 1:
        notes.append("Each row is counted once for each repeat.")
    if results.verdict.shares:
        notes.append("Counts are scaled to the class shares that the scores speak for.")
    return " ".join(notes)
