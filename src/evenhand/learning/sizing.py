"""Keep a learner the same method in every fit of a cell, though the folds and the champion differ in size."""

from evenhand.learning.estimators import build
from evenhand.settings import ModelSpec


def sized(spec: ModelSpec, rows: int) -> ModelSpec:
    """`rows` is the most that a fold trains on. A learner that switches by size answers `settled_for(rows)`."""
    learner = build(spec, seed=0)
    if not hasattr(learner, "settled_for"):
        return spec
    return spec.model_copy(update=learner.settled_for(min(rows, spec.max_rows or rows)))
