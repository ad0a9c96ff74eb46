"""Encoded rows, and which of their dense columns hold what."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix, hstack

Columns = tuple[np.ndarray, csr_matrix | None]  # dense ones, and any sparse ones that those summarise


@dataclass(frozen=True)
class Encoded:
    """Rows in each form that a learner may want."""

    matrix: np.ndarray
    sparse: csr_matrix | None = None
    features: pd.DataFrame | None = None  # the typed columns themselves, for a pipeline that does its own encoding

    def __len__(self) -> int:
        return len(self.matrix)

    def __getitem__(self, rows: np.ndarray | slice) -> "Encoded":
        sparse = None if self.sparse is None else self.sparse[rows]
        return Encoded(self.matrix[rows], sparse, None if self.features is None else self.features.iloc[rows])


@dataclass(frozen=True)
class Layout:
    """The matrix holds measurements, then numbers that stand for discrete things, then category codes."""

    measurements: int  # only these leading columns may be interpolated
    levels: list[int]  # for each trailing column of codes
    summaries: tuple[int, ...] = ()  # the columns that stand in for the sparse ones, for learners that take none

    def onehot(self, matrix: np.ndarray) -> np.ndarray:
        """The matrix with each column of codes spread over a column a level."""
        if not self.levels:
            return matrix
        numbers = matrix.shape[1] - len(self.levels)
        wide = np.zeros((len(matrix), numbers + sum(self.levels)), dtype=np.float32)
        wide[:, :numbers] = matrix[:, :numbers]
        starts = numbers + np.cumsum([0, *self.levels[:-1]])
        np.put_along_axis(wide, matrix[:, numbers:].astype(np.intp) + starts, 1.0, axis=1)
        return wide

    def beside(self, matrix: np.ndarray, sparse: csr_matrix) -> csr_matrix:
        """The one-hot form, with the sparse columns in place of their summaries."""
        return hstack([csr_matrix(np.delete(self.onehot(matrix), self.summaries, axis=1)), sparse], format="csr")
