"""SMOTE was published in three forms: for numbers, for numbers with categories, and for categories alone."""

from typing import Any

import numpy as np
from imblearn.over_sampling import SMOTE, SMOTEN, SMOTENC
from scipy import sparse
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import OneHotEncoder

from evenhand.learning.rows import Rows


def for_columns(sampler: Any, rows: Rows) -> Any:
    """The form that suits the rows, if the sampler is SMOTE."""
    if type(sampler) not in (SMOTE, SMOTENC):
        return sampler
    shared = {name: getattr(sampler, name) for name in ("sampling_strategy", "k_neighbors", "random_state")}
    width, categories = rows.matrix.shape[1], len(rows.layout.levels)
    if not categories:
        return SMOTE(**shared)
    return SMOTEN(**shared) if categories == width else SMOTENC(list(range(width - categories, width)), **shared)


def quickened(sampler: Any) -> Any:
    """SMOTE-NC works on sparse rows. Dense ones are several times quicker, and order ties alike on every processor."""
    if type(sampler) is SMOTENC and isinstance(sampler.k_neighbors, int) and sampler.k_neighbors > 0:
        neighbours = _DenseNeighbours(n_neighbors=sampler.k_neighbors + 1)  # a row is its own first
        sampler.set_params(k_neighbors=neighbours, categorical_encoder=_DenseDecoder(dtype=np.float32))
    return sampler


class _DenseNeighbours(NearestNeighbors):
    def fit(self, X: sparse.csr_matrix, y: None = None) -> Any:
        return super().fit(X.toarray())

    def kneighbors(self, X: sparse.csr_matrix, return_distance: bool) -> Any:
        return super().kneighbors(X.toarray(), return_distance=return_distance)


class _DenseDecoder(OneHotEncoder):
    def inverse_transform(self, X: sparse.csr_matrix) -> np.ndarray:
        return super().inverse_transform(X.toarray())
