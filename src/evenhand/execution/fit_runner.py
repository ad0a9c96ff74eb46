"""Carries out cross-validation fits: from the cache where it has them, otherwise on the engine."""

import hashlib
import json
import platform
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from functools import cache, partial
from typing import Any
from uuid import uuid4

import numpy as np
import pandas as pd

from evenhand.errors import UserError
from evenhand.execution.cache import FitCache
from evenhand.execution.digests import object_digest, own_code
from evenhand.execution.engines import Engine, open_engine
from evenhand.execution.estimates import Shape
from evenhand.execution.progress import Progress
from evenhand.execution.workers import Crashed
from evenhand.learning.crossfit import FoldData, Outcome, Task, fit_fold
from evenhand.learning.learners.forest import ACCELERATED
from evenhand.settings import Execution, ModelSpec
from evenhand.table.encoding import Encoded
from evenhand.versions import MODEL_LIBRARIES, PACKAGE, by_module, installed

# The code between a fold's arrays and a stored fit. A test holds this list to what `crossfit` imports.
FITTING_SOURCES = (
    "learning/**/*.py",
    "table/encoding/*.py",
    "scoring/metrics.py",
    "deciding/calibration.py",
    "object_specs.py",
)


@contextmanager
def open_fit_runner(folds: list[FoldData], seed: int, execution: Execution) -> Iterator["FitRunner"]:
    cache = FitCache(execution.home / ".evenhand" / "fits", execution.cache_gb)
    with open_engine(execution, folds) as engine:
        code = _code_of_workers(engine) if execution.engine.address else _fitting_code()
        yield FitRunner(folds, engine, cache, seed, code, execution.progress)
    cache.prune()


class FitRunner:
    def __init__(
        self, folds: list[FoldData], engine: Engine, cache: FitCache, seed: int, code: list[Any], progress: bool
    ) -> None:
        self.code = code
        self.folds, self.engine, self.cache, self.seed, self.progress = folds, engine, cache, seed, progress
        self.computed: set[str] = set()
        self.reused: set[str] = set()
        self._shape = Shape.of(folds[0].rows)
        self._data_keys = [_data_keys(fold) for fold in folds]
        self._learner_keys: dict[str, Any] = {}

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
        fit = partial(_fit_with_same_code, seed=self.seed, code=self.code)
        with Progress(sum(efforts), len(queue), title, self.progress) as progress:
            for at, result in self.engine.map(fit, [missing[key] for key in queue]):
                outcome = Outcome(None, error=result.reason) if isinstance(result, Crashed) else result
                if outcome.scores is not None:
                    self.cache.put(queue[at], outcome.scores, outcome.facts)
                outcomes[queue[at]] = outcome
                self.computed.add(queue[at])
                progress.advance(efforts[at])
        return [outcomes[key] for key in keys]

    def _rows(self, task: Task) -> int:
        rows = int(np.count_nonzero(self.folds[task.fold].samples[task.sample].copies))
        return min(rows, task.spec.max_rows or rows)

    def _effort(self, task: Task) -> float:
        return self._shape.seconds(task.spec, self._rows(task))

    def _key(self, task: Task) -> str:
        """Everything that the scores depend on, and nothing else."""
        data = [self._data_keys[task.fold][task.sample], task.fold == 0, self._rows(task)]
        return json.dumps([data, self._learner_key(task.spec), self.seed, self.code])

    def _learner_key(self, spec: ModelSpec) -> Any:
        learner = spec.model_dump(exclude={"family", "balances_itself", "max_rows", "search", "large"})
        text = json.dumps(learner, sort_keys=True, default=lambda given: f"object {id(given)}")
        if text not in self._learner_keys:
            # An object with no digest gets a key that no later run will ask for.
            content = json.dumps(learner, sort_keys=True, default=lambda given: object_digest(given) or uuid4().hex)
            self._learner_keys[text] = [content, own_code([learner])]
        return self._learner_keys[text]


def _data_keys(fold: FoldData) -> dict[str, Any]:
    """For each remedy, what the cache knows its sample of this fold by."""
    arrays = [*_arrays_of(fold.rows.encoded), *_arrays_of(fold.scored), fold.rows.labels, fold.truth]
    arrays += [] if fold.rows.spare is None else [fold.rows.spare]
    rows = [_digest(*arrays), asdict(fold.rows.layout), fold.rows.classes]  # a learner's parameters may name classes
    return {
        remedy: [rows, _digest(sample.copies, sample.class_weights, sample.synthetic, sample.synthetic_labels)]
        for remedy, sample in fold.samples.items()
    }


def _arrays_of(encoded: Encoded) -> Iterator[np.ndarray]:
    yield encoded.matrix
    if encoded.sparse is not None:
        yield from (encoded.sparse.data, encoded.sparse.indices, encoded.sparse.indptr)
    if encoded.features is not None:
        yield np.array(encoded.features.columns, dtype=str)
        yield pd.util.hash_pandas_object(encoded.features, index=False).to_numpy()


def _digest(*arrays: np.ndarray) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(f"{array.dtype}{array.shape}".encode())
        digest.update(np.ascontiguousarray(array).reshape(-1).data)
    return digest.hexdigest()


def _fit_with_same_code(folds: list[FoldData], task: Task, seed: int, code: list[Any]) -> Outcome:
    """A cluster's worker may have other versions, and its fit would be cached as if it had ours."""
    if _fitting_code() != code:
        raise UserError("The Dask workers differ from each other in platform or versions. Install the same on all.")
    return fit_fold(folds, task, seed)


def _code_of_workers(engine: Engine) -> list[Any]:
    """A cluster may be on another platform. Its fits are cached as its own."""
    [(_, code)] = engine.map(lambda *_: _fitting_code(), [None])
    if isinstance(code, Crashed) or code[0] != _fitting_code()[0]:
        raise UserError("The Dask workers have another version of Evenhand or of a learner library. Install the same.")
    return code


@cache
def _fitting_code() -> list[Any]:
    """What must be the same on every machine, then what may differ with the platform."""
    sources = [file for pattern in FITTING_SOURCES for file in sorted(PACKAGE.glob(pattern))]
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in sources)).hexdigest()
    versions = by_module(installed(*MODEL_LIBRARIES))
    return [[digest, versions], [platform.machine(), installed("xgboost-cpu", "scikit-learn-intelex"), ACCELERATED]]
