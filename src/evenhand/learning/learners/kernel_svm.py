"""A kernel machine that stays affordable as the table grows."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.svm import SVC

from evenhand.learning.rows import thin

BATCH_ROWS = 8192
MOST_GROWTH = 2.5  # times `exact_rows`: an exact fit's memory grows with the square of its rows


class KernelSVM(ClassifierMixin, BaseEstimator):
    """One-vs-rest SVMs on a Gaussian (`rbf`) or `exponential` kernel; `gamma` is relative to the data's spread.

    Above `exact_rows` it becomes a least-squares SVM on Nyström features, whose cost is linear in the rows.
    `exact` makes that choice whatever the rows.
    """

    exact: bool | None = None  # champions that were saved without it

    def __init__(
        self,
        C: float = 1.0,
        gamma: float = 1.0,
        kernel: str = "rbf",
        exact_rows: int = 2500,
        landmarks: int = 500,
        random_state: int = 0,
        exact: bool | None = None,
    ) -> None:
        self.C = C
        self.gamma = gamma
        self.kernel = kernel
        self.exact_rows = exact_rows
        self.landmarks = landmarks
        self.random_state = random_state
        self.exact = exact

    def settled_for(self, rows: int) -> dict[str, bool]:
        """The two methods' margins are on different scales, so one calibration cannot serve both."""
        return {"exact": rows <= self.exact_rows if self.exact is None else self.exact}

    def fit(self, matrix: np.ndarray, labels: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        if self.kernel not in ("rbf", "exponential"):
            raise ValueError(f"kernel must be rbf or exponential, not {self.kernel!r}")
        self.classes_ = np.unique(labels)
        self.spread_ = float(matrix.var(axis=0).sum()) or 1.0
        if self.settled_for(len(labels))["exact"]:
            self._fit_exact(matrix, labels, sample_weight)
        else:
            self._fit_approximate(matrix, labels, sample_weight)
        return self

    def _fit_exact(self, matrix: np.ndarray, labels: np.ndarray, weights: np.ndarray | None) -> None:
        if len(labels) > (most := int(MOST_GROWTH * self.exact_rows)):
            kept, stands_for = thin(labels, most, self.random_state)
            matrix, labels, weights = matrix[kept], labels[kept], stands_for * (1 if weights is None else weights[kept])
            self.note_ = f"Fitted on a sample of {most:,} rows that keeps every rare row; raise exact_rows for more."
        self.basis_ = matrix
        similarity = self._similarity(matrix).astype(float)
        positives = self.classes_[1:] if len(self.classes_) == 2 else self.classes_
        self.weights_, self.offsets_ = np.zeros((len(labels), len(positives))), np.zeros(len(positives))
        for column, label in enumerate(positives):
            machine = SVC(C=self.C, kernel="precomputed").fit(similarity, labels == label, weights)
            self.weights_[machine.support_, column] = machine.dual_coef_[0]
            self.offsets_[column] = machine.intercept_[0]

    def _fit_approximate(self, matrix: np.ndarray, labels: np.ndarray, weights: np.ndarray | None) -> None:
        self.basis_ = matrix[thin(labels, self.landmarks, self.random_state)[0]]
        values, vectors = np.linalg.eigh(self._similarity(self.basis_).astype(float))
        useful = values > 1e-6 * values.max()
        whitening = (vectors[:, useful] / np.sqrt(values[useful])).astype(np.float32)
        ridge = RidgeClassifier(alpha=1 / self.C, copy_X=False)
        ridge.fit(self._similarity(matrix) @ whitening, labels, weights)
        self.weights_, self.offsets_ = whitening @ np.atleast_2d(ridge.coef_).T, ridge.intercept_
        self.note_ = f"Above {self.exact_rows:,} rows: a least-squares SVM on {self.landmarks} Nyström landmarks."

    def _similarity(self, matrix: np.ndarray) -> np.ndarray:
        squared = euclidean_distances(matrix, self.basis_, squared=True) / self.spread_
        return np.exp(-self.gamma * (squared if self.kernel == "rbf" else np.sqrt(squared)))

    def decision_function(self, matrix: np.ndarray) -> np.ndarray:
        batches = np.split(matrix, range(BATCH_ROWS, len(matrix), BATCH_ROWS))
        margins = np.concatenate([self._similarity(batch) @ self.weights_ for batch in batches]) + self.offsets_
        return margins[:, 0] if len(self.classes_) == 2 else margins

    def predict(self, matrix: np.ndarray) -> np.ndarray:
        margins = self.decision_function(matrix)
        return self.classes_[(margins > 0).astype(int) if margins.ndim == 1 else margins.argmax(axis=1)]
