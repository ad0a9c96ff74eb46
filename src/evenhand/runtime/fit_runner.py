"""Carries out cross-validation fits: from the cache where it has them, otherwise on the engine."""

import hashlib
import json
import platform
from collections.abc import Sequence
from functools import cache, partial
from typing import Any

from evenhand.errors import UserError
from evenhand.learning.crossfit import FoldData, Outcome, Task, fit_fold
from evenhand.learning.learners.forest import ACCELERATED
from evenhand.runtime.cache import FitCache
from evenhand.runtime.engines.opening import Crashed, Engine
from evenhand.runtime.engines.progress import Progress
from evenhand.runtime.fingerprints import own_code
from evenhand.runtime.project import PACKAGE
from evenhand.runtime.versions import MODEL_LIBRARIES, installed

# The code between a fold's arrays and a stored fit. A test holds this list to what `crossfit` imports.
FITTING_SOURCES = (
    *(f"learning/{name}.py" for name in ("crossfit", "estimators", "fitting", "inspection", "rows", "targets")),
    *("learning/learners/*.py", "data/encoding.py", "scoring/metrics.py"),
)
# Rough cost of a row, by family. It orders the queue, longest first, and paces the progress bar.
EFFORT = {"baseline": 0.05, "softmax": 1, "reduction": 1.5, "tree": 1, "neighbours": 3}
USUAL_EFFORT = 6


class FitRunner:
    def __init__(self, index: dict[str, Any], engine: Engine, cache: FitCache, seed: int) -> None:
        self.folds, self.engine, self.cache, self.seed = index["folds"], engine, cache, seed
        self.computed: set[str] = set()
        self.reused: set[str] = set()
        self._own_code: dict[str, dict[str, str]] = {}

    def __call__(self, tasks: Sequence[Task], title: str) -> list[Outcome]:
        keys = [self._key(task) for task in tasks]
        outcomes: dict[str, Outcome] = {}
        missing: dict[str, Task] = {}
        for key, task in dict(zip(keys, tasks, strict=True)).items():
            if stored := self.cache.get(key):
                outcomes[key] = Outcome(*stored)
                self.reused |= {key} - self.computed
            else:
                missing[key] = task
        queue = sorted(missing, key=lambda key: -self._effort(missing[key]))
        efforts = [self._effort(missing[key]) for key in queue]
        fit = partial(_fit_with_same_code, seed=self.seed, code=_fitting_code())
        with Progress(sum(efforts), len(queue), title) as progress:
            for at, result in self.engine.map(fit, [missing[key] for key in queue]):
                outcome = Outcome(None, error=result.reason) if isinstance(result, Crashed) else result
                if outcome.scores is not None:
                    self.cache.put(queue[at], outcome.scores, outcome.facts)
                outcomes[queue[at]] = outcome
                self.computed.add(queue[at])
                progress.advance(efforts[at])
        return [outcomes[key] for key in keys]

    def _rows(self, task: Task) -> int:
        rows = self.folds[task.fold]["samples"][task.sample]["rows"]
        return min(rows, task.spec.max_rows or rows)

    def _effort(self, task: Task) -> float:
        return self._rows(task) * EFFORT.get(task.spec.family, USUAL_EFFORT)

    def _key(self, task: Task) -> str:
        """Everything that the scores depend on, and nothing else."""
        fold, spec = self.folds[task.fold], task.spec
        data = [fold["digest"], fold["layout"], fold["samples"][task.sample]["digest"], task.fold == 0]
        learner = json.dumps([spec.target, spec.parameters, spec.categories], sort_keys=True)
        if learner not in self._own_code:
            self._own_code[learner] = own_code([spec])
        code = [self._own_code[learner], _fitting_code(), platform.machine()]
        return json.dumps([data, learner, self._rows(task), self.seed, code])


def _fit_with_same_code(folds: list[FoldData], task: Task, seed: int, code: list[Any]) -> Outcome:
    """A cluster's worker may have other versions, and its fit would be cached as if it had ours."""
    if _fitting_code() != code:
        raise UserError("A worker has another version of Evenhand or of a learner library. Install the same on all.")
    return fit_fold(folds, task, seed)


@cache
def _fitting_code() -> list[Any]:
    sources = [file for pattern in FITTING_SOURCES for file in sorted(PACKAGE.glob(pattern))]
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in sources)).hexdigest()
    return [digest, installed(*MODEL_LIBRARIES, "scikit-learn-intelex"), ACCELERATED]
