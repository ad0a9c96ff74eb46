"""Forests grown by oneDAL where it is installed, and by scikit-learn elsewhere."""

import os
from importlib.util import find_spec
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import RandomForestClassifier

ACCELERATED = find_spec("sklearnex") is not None and os.environ.get("EVENHAND_ONEDAL") != "0"
if ACCELERATED:
    from sklearnex.ensemble import RandomForestClassifier as BinnedForest

FEWEST_BINS, MOST_BINS = 256, 8192
MOST_POOLED, AMPLE_POOL = 8, 400_000  # times the number of rows; and rows, beyond which memory counts for more


class Forest(ClassifierMixin, BaseEstimator):
    """A random forest, or bagged trees with `max_features=None`.

    Each tree's bootstrap draws `max_samples` of the number of rows, and row weights set each row's chance.
    """

    def __init__(
        self,
        n_estimators: int = 100,
        max_features: Any = "sqrt",
        max_depth: int | None = None,
        max_leaf_nodes: int | None = None,
        min_samples_leaf: int = 1,
        min_samples_split: int = 2,
        max_samples: float = 1.0,
        random_state: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.max_depth = max_depth
        self.max_leaf_nodes = max_leaf_nodes
        self.min_samples_leaf = min_samples_leaf
        self.min_samples_split = min_samples_split
        self.max_samples = max_samples
        self.random_state = random_state

    def fit(self, matrix: np.ndarray, labels: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        self.training_rows_ = matrix, labels, sample_weight
        self.classes_, sizes = np.unique(labels, return_counts=True)
        drawn = int(np.clip(round(self.max_samples * len(labels)), 1, len(labels)))
        parameters = self.get_params() | {"max_samples": drawn, "n_jobs": 1}
        if not ACCELERATED:
            self.forest_ = RandomForestClassifier(**parameters).fit(matrix, labels, sample_weight)
            return self
        if sample_weight is not None:
            pool = self._pool(labels, sample_weight)
            matrix, labels = matrix[pool], labels[pool]
        # Bins hold equal numbers of rows, so a class much smaller than a bin would vanish inside one.
        bins = np.clip(len(labels) // sizes.min(), FEWEST_BINS, MOST_BINS)
        self.forest_ = BinnedForest(max_bins=int(bins), **parameters).fit(matrix, labels)
        return self

    def _pool(self, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Row numbers repeated in proportion to their weights, since oneDAL's bootstrap takes none.

        Where that would take too many, the lightest rows are sampled. Each class keeps its share to within a row.
        """
        random, parts = np.random.default_rng(self.random_state), []
        growth = np.clip(AMPLE_POOL / len(labels), 2, MOST_POOLED)
        repeats = weights / max(weights.min(), weights.mean() / growth)
        for label in self.classes_:
            members = random.permutation(np.flatnonzero(labels == label))
            ends = np.cumsum(repeats[members])
            places = np.arange(max(round(ends[-1]), 1)) + 0.5
            parts.append(members[np.searchsorted(ends, places * ends[-1] / len(places))])
        return np.sort(np.concatenate(parts))

    def predict_proba(self, matrix: np.ndarray) -> np.ndarray:
        return self.forest_.predict_proba(matrix)

    def predict(self, matrix: np.ndarray) -> np.ndarray:
        return self.classes_[self.predict_proba(matrix).argmax(axis=1)]

    def portable(self) -> RandomForestClassifier:
        """The same trees in scikit-learn's own forest, which loads on every platform."""
        if not ACCELERATED:
            return self.forest_
        plain = RandomForestClassifier(self.n_estimators)
        for name in ("estimators_", "classes_", "n_classes_", "n_outputs_", "n_features_in_"):
            setattr(plain, name, getattr(self.forest_, name))
        matrix, labels, weights = self.training_rows_
        for tree in plain.estimators_:
            _restore_mixed_leaves(tree, matrix, np.searchsorted(self.classes_, labels), weights)
        return plain


def _restore_mixed_leaves(tree: Any, matrix: np.ndarray, labels: np.ndarray, weights: np.ndarray | None) -> None:
    """oneDAL predicts from each leaf's class shares, but exports only its commonest class. Count the shares again."""
    shares = tree.tree_.value[:, 0]
    mixed = (tree.tree_.children_left < 0) & (tree.tree_.impurity > 1e-6)
    if mixed.any():
        counts = np.bincount(tree.apply(matrix) * shares.shape[1] + labels, weights, shares.size).reshape(shares.shape)
        mixed &= counts.any(axis=1)
        shares[mixed] = counts[mixed] / counts[mixed].sum(axis=1, keepdims=True)
