"""Fit one learner on one remedy's sample."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier

from evenhand.deciding.calibration import ScoreKind
from evenhand.learning.class_parameters import settle_class_parameters
from evenhand.learning.estimators import build, fit_with_weights, raw_scores, score_kind, takes_weights
from evenhand.learning.forms import Form, form_of, precision, sampled, view
from evenhand.learning.rows import Rows, Sample, thin
from evenhand.learning.solvers import settle_solver
from evenhand.learning.stopping import boost_until_no_gain, held_back
from evenhand.settings import ModelSpec
from evenhand.table.encoding import Encoded, Layout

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
    form: Form = "dense"
    dtype: str = "float32"

    def view(self, rows: Encoded | np.ndarray) -> Any:
        return view(rows if isinstance(rows, Encoded) else Encoded(rows), self.form, self.layout, self.dtype)

    def scores(self, rows: Encoded | np.ndarray) -> np.ndarray:
        """A column for every class of the table. One that the learner never saw is never the highest."""
        starts = range(0, len(rows), BATCH_ROWS)
        batches = [rows[start : start + BATCH_ROWS] for start in starts] if len(starts) > 1 else [rows]
        with warnings.catch_warnings(action="ignore"):
            raw = np.concatenate([raw_scores(self.estimator, self.view(batch), len(self.seen)) for batch in batches])
        if not np.isfinite(raw).all():
            raise ValueError("the learner gave scores that are not finite")
        scores = np.zeros((len(rows), len(self.restore)), dtype=np.float32)
        if self.kind != "probability":
            scores += np.minimum(raw.min(axis=1, keepdims=True), 0) - 1
        scores[:, self.seen] = raw
        if self.kind == "probability" and np.ptp(self.restore):
            scores *= self.restore
            scores /= scores.sum(axis=1, keepdims=True)
        return scores


def fit(spec: ModelSpec, rows: Rows, sample: Sample, seed: int) -> Fitted:
    estimator, notes = build(spec, seed), []
    form, kind = form_of(spec, estimator, rows), score_kind(estimator)
    layout = rows.layout if spec.categories == "onehot" or form == "sparse" else None
    all_labels, used = sample.labels(rows), np.flatnonzero(sample.copies)
    kept, stands_for = thin(all_labels[used], spec.max_rows or len(used), seed)
    if len(kept) < len(used):
        notes.append(f"Fitted on a sample of at most {spec.max_rows:,} rows that keeps every rare row.")
    used = used[kept]
    encoded, labels, copies = sampled(rows, sample, used, form), all_labels[used], sample.copies[used]
    seen, compact = np.unique(labels, return_inverse=True)  # XGBoost insists on labels 0, 1, 2, ...
    settle_class_parameters(estimator, rows.classes, seen)
    weights, restore = copies * sample.class_weights[labels] * stands_for, np.ones(len(rows.costs))
    if not takes_weights(estimator) and (weights != 1).any():
        restore[labels] = stands_for
        repeated = _duplicate(copies, estimator, rows.layout.onehot(rows.matrix[:1]).size, notes)
        encoded, compact, weights = encoded[repeated], compact[repeated], np.ones(len(repeated))
    dtype = precision(encoded, layout)
    matrix = view(encoded, form, layout, dtype)
    settle_solver(estimator, matrix, len(seen))
    with warnings.catch_warnings(action="ignore"):
        if len(seen) == 1:
            estimator = DummyClassifier().fit(matrix, compact)
        elif spec.patience and (held := _held(rows, used, compact)).any():
            notes.append(boost_until_no_gain(estimator, matrix, compact, weights, held, spec.patience))
        elif (weights == 1).all():
            estimator.fit(matrix, compact)
        else:
            fit_with_weights(estimator, matrix, compact, weights)
    note = " ".join([*notes, _own_note(estimator)]).strip()
    return Fitted(estimator, kind, layout, seen, restore, len(used), note, form, dtype)


def _own_note(estimator: Any) -> str:
    """What a learner, or an ensemble's first member, says that it bounded."""
    first = next(iter(getattr(estimator, "estimators_", [])), None)
    return getattr(estimator, "note_", getattr(first, "note_", ""))


def _held(rows: Rows, used: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return held_back(np.isin(used, [] if rows.spare is None else np.flatnonzero(rows.spare)), labels)


def _duplicate(copies: np.ndarray, estimator: Any, width: int, notes: list[str]) -> np.ndarray:
    # More copies of a row than there are neighbours to find would change no vote.
    copies = np.minimum(copies, getattr(estimator, "n_neighbors", copies.max()))
    extra, room = int((copies - 1).sum()), MOST_DUPLICATED_VALUES // width
    if extra > room:
        copies = 1 + (copies - 1).astype(np.int64) * room // extra
        notes.append(f"Duplicates were capped at {room:,} rows to bound memory.")
    return np.repeat(np.arange(len(copies)), copies)
