"""Fit one learner on one remedy's sample."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier

from evenhand.deciding.calibration import ScoreKind
from evenhand.learning.estimators import build, fit_with_weights, raw_scores, score_kind, takes_weights
from evenhand.learning.rows import Rows, Sample, thin
from evenhand.settings import ModelSpec
from evenhand.table.encoding import Layout

MOST_DUPLICATED_VALUES = 100_000_000  # 400 MB a fit
BATCH_ROWS = 65_536  # bounds the memory that one-hot columns take while predicting


@dataclass
class Fitted:
    estimator: Any
    kind: ScoreKind
    layout: Layout | None  # set where the learner wants one-hot columns
    seen: np.ndarray  # the classes in its training rows
    restore: np.ndarray  # a factor for each class's probability, where rows were left out and no weight made up for it
    rows: int  # how many different ones it was fitted on
    note: str

    def view(self, matrix: np.ndarray) -> np.ndarray:
        return self.layout.onehot(matrix) if self.layout else np.asarray(matrix)

    def scores(self, matrix: np.ndarray) -> np.ndarray:
        """A column for every class of the table. One that the learner never saw is never the highest."""
        batches = np.split(matrix, range(BATCH_ROWS, len(matrix), BATCH_ROWS))
        with warnings.catch_warnings(action="ignore"):
            raw = np.concatenate([raw_scores(self.estimator, self.view(batch), len(self.seen)) for batch in batches])
        if not np.isfinite(raw).all():
            raise ValueError("the learner gave scores that are not finite")
        scores = np.zeros((len(matrix), len(self.restore)), dtype=np.float32)
        if self.kind != "probability":
            scores += np.minimum(raw.min(axis=1, keepdims=True), 0) - 1
        scores[:, self.seen] = raw
        if self.kind == "probability" and np.ptp(self.restore):
            scores *= self.restore
            scores /= scores.sum(axis=1, keepdims=True)
        return scores


def fit(spec: ModelSpec, rows: Rows, sample: Sample, seed: int) -> Fitted:
    estimator, layout = build(spec, seed), rows.layout if spec.categories == "onehot" else None
    kind, weighable, notes = score_kind(estimator), takes_weights(estimator), []
    all_labels, used = sample.labels(rows), np.flatnonzero(sample.copies)
    kept, stands_for = thin(all_labels[used], spec.max_rows or len(used), seed)
    if len(kept) < len(used):
        notes.append(f"Fitted on a sample of at most {spec.max_rows:,} rows that keeps every rare row.")
    used = used[kept]
    matrix, labels, copies = sample.take(rows, used), all_labels[used], sample.copies[used]
    matrix = layout.onehot(matrix) if layout else matrix
    seen, compact = np.unique(labels, return_inverse=True)  # XGBoost insists on labels 0, 1, 2, ...
    weights, restore = copies * sample.class_weights[labels] * stands_for, np.ones(len(rows.costs))
    with warnings.catch_warnings(action="ignore"):
        if len(seen) == 1:
            estimator = DummyClassifier().fit(matrix, compact)
        elif (weights == 1).all():
            estimator.fit(matrix, compact)
        elif weighable:
            fit_with_weights(estimator, matrix, compact, weights)
        else:
            restore[labels] = stands_for
            repeated = _duplicate(copies, estimator, matrix.shape[1], notes)
            estimator.fit(matrix[repeated], compact[repeated])
    note = " ".join([*notes, getattr(estimator, "note_", "")]).strip()
    return Fitted(estimator, kind, layout, seen, restore, len(used), note)


def _duplicate(copies: np.ndarray, estimator: Any, width: int, notes: list[str]) -> np.ndarray:
    # More copies of a row than there are neighbours to find would change no vote.
    copies = np.minimum(copies, getattr(estimator, "n_neighbors", copies.max()))
    extra, room = int((copies - 1).sum()), MOST_DUPLICATED_VALUES // width
    if extra > room:
        copies = 1 + (copies - 1).astype(np.int64) * room // extra
        notes.append(f"Duplicates were capped at {room:,} rows to bound memory.")
    return np.repeat(np.arange(len(copies)), copies)
