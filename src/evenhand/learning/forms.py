"""The form in which a learner is given its rows."""

from typing import Any, Literal

import numpy as np
from sklearn.metrics import pairwise_distances_argmin
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier

from evenhand.learning.rows import Rows, Sample
from evenhand.settings import ModelSpec
from evenhand.table.encoding import Encoded, Layout

Form = Literal["dense", "sparse", "table"]

LINEAR = ("sklearn.linear_model.", "sklearn.svm._classes.LinearSVC")
MOST_DOUBLES = 25_000_000  # 200 MB a fit
MOST_PAIRED_CLASSES = 12  # each pair of classes would hold a weight for every word


def form_of(spec: ModelSpec, estimator: Any, rows: Rows) -> Form:
    if spec.reads_table:
        return "table"
    if rows.sparse is None or (isinstance(estimator, OneVsOneClassifier) and len(rows.costs) > MOST_PAIRED_CLASSES):
        return "dense"
    kind = type(estimator.estimator if isinstance(estimator, OneVsRestClassifier | OneVsOneClassifier) else estimator)
    is_linear = f"{kind.__module__}.{kind.__name__}".startswith(LINEAR) and spec.categories == "onehot"
    return "sparse" if (is_linear if spec.sparse is None else spec.sparse) else "dense"


def precision(encoded: Encoded, layout: Layout | None) -> str:
    """Gradient methods magnify float32's last bits, which differ between processors. Trees only compare values."""
    return "float64" if layout and layout.onehot(encoded.matrix[:1]).size * len(encoded) <= MOST_DOUBLES else "float32"


def view(encoded: Encoded, form: Form, layout: Layout | None, dtype: str) -> Any:
    """`layout` is None for a learner that takes categories as codes."""
    if form == "table":
        return encoded.features
    if layout is None:
        return np.asarray(encoded.matrix)
    wide = layout.beside(encoded.matrix, encoded.sparse) if form == "sparse" else layout.onehot(encoded.matrix)
    return wide.astype(dtype, copy=False)


def sampled(rows: Rows, sample: Sample, chosen: np.ndarray, form: Form) -> Encoded:
    """The chosen rows of a sample. A synthetic one has the words and codes of the nearest real row of its class."""
    matrix = sample.take(rows, chosen)
    if form == "dense":
        return Encoded(matrix)
    if (key := chosen.tobytes()) not in sample.nearest:
        sample.nearest[key] = _nearest_real(rows, matrix, sample.labels(rows)[chosen], chosen)
    real_rows = rows.encoded[sample.nearest[key]]
    return Encoded(matrix, real_rows.sparse, real_rows.features)


def _nearest_real(rows: Rows, matrix: np.ndarray, labels: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    sources = chosen.copy()
    for label in np.unique(labels[chosen >= len(rows.labels)]):
        made, real = (chosen >= len(rows.labels)) & (labels == label), np.flatnonzero(rows.labels == label)
        nearest = pairwise_distances_argmin(rows.layout.onehot(matrix[made]), rows.layout.onehot(rows.matrix[real]))
        sources[made] = real[nearest]
    return sources
