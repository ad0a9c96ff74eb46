"""The user's costs and requirements, matched to the table's classes."""

from collections.abc import Sequence

import numpy as np

from evenhand.errors import UserError, suggest
from evenhand.settings import Cost


def class_index(label: str, classes: list[str], setting: str) -> int:
    if label.strip() not in classes:
        raise UserError(f"`{setting}` names {label!r}, which is not a class. {suggest(label, classes)}")
    return classes.index(label.strip())


def cost_matrix(costs: Sequence[Cost], classes: list[str]) -> np.ndarray:
    """Truth by row, prediction by column. A mistake that is not listed costs 1."""
    matrix = 1 - np.eye(len(classes))
    listed: dict[tuple[int, int], float] = {}
    for item in costs:
        pair = class_index(item.truth, classes, "costs"), class_index(item.predicted, classes, "costs")
        if listed.setdefault(pair, item.cost) != item.cost:
            raise UserError(f"`costs` gives two costs for {item.truth!r} predicted as {item.predicted!r}. Keep one.")
        matrix[pair] = item.cost
    return matrix
