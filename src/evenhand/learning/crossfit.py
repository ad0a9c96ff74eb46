"""One cross-validation fit, as a worker carries it out."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from evenhand.learning.fitting import fit
from evenhand.learning.inspection import inspect_fit
from evenhand.learning.rows import Rows, Sample
from evenhand.settings import ModelSpec
from evenhand.table.encoding import Encoded


@dataclass(frozen=True)
class FoldData:
    rows: Rows
    samples: dict[str, Sample]  # by remedy
    scored: Encoded  # the held-out rows, encoded as the training rows were
    truth: np.ndarray  # their labels, which no learner is shown


@dataclass(frozen=True)
class Task:
    spec: ModelSpec
    sample: str
    fold: int  # indexes the split's folds


@dataclass(frozen=True)
class Outcome:
    scores: np.ndarray | None
    facts: dict[str, Any] = field(default_factory=dict)
    error: str = ""


RunTasks = Callable[[Sequence[Task], str], list[Outcome]]  # the text is a title for the progress bar


def fit_fold(folds: list[FoldData], task: Task, seed: int) -> Outcome:
    fold, started = folds[task.fold], time.process_time()
    try:
        fitted = fit(task.spec, fold.rows, fold.samples[task.sample], seed)
        scores = fitted.scores(fold.scored)
    except Exception as error:  # any learner may raise anything; its cell is listed as failed, with this cause
        return Outcome(None, error=" ".join(f"{type(error).__name__}: {error}".split())[:400])
    facts = {"seconds": time.process_time() - started, "note": fitted.note, "rows": fitted.rows}
    if task.fold == 0:
        plain = fold.samples[task.sample].is_plain
        facts["details"] = inspect_fit(fitted, fold.scored, fold.truth, with_growth=plain)
    return Outcome(scores, facts)
