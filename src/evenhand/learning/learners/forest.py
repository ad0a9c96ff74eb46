"""Forests grown by oneDAL where it is installed, and by scikit-learn elsewhere."""

import os
from importlib import import_module
from importlib.util import find_spec
from typing import Any, Self

import numpy as np
from sklearn import ensemble
from sklearn.base import BaseEstimator, ClassifierMixin

ACCELERATED = find_spec("sklearnex") is not None and os.environ.get("EVENHAND_ONEDAL") != "0"
backend = import_module("sklearnex.ensemble") if ACCELERATED else ensemble


class Forest(ClassifierMixin, BaseEstimator):
    """A random forest; bagged trees with `max_features=None`; extra trees with `random_splits=True`.

    Row weights set each row's chance of entering a tree's bootstrap, which draws `max_samples` of the
    number of rows. Extra trees take no bootstrap and weigh the rows directly.
    """

    def __init__(
        self,
        n_estimators: int = 100,
        random_splits: bool = False,
        criterion: str = "gini",
        max_features: Any = "sqrt",
        max_depth: int | None = None,
        max_leaf_nodes: int | None = None,
        min_samples_leaf: int = 1,
        min_samples_split: int = 2,
        max_samples: float = 1.0,
        random_state: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.random_splits = random_splits
        self.criterion = criterion
        self.max_features = max_features
        self.max_depth = max_depth
        self.max_leaf_nodes = max_leaf_nodes
        self.min_samples_leaf = min_samples_leaf
        self.min_samples_split = min_samples_split
        self.max_samples = max_samples
        self.random_state = random_state

    def fit(self, matrix: np.ndarray, labels: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        self.training_rows_ = matrix, labels, sample_weight
        parameters = self.get_params() | {"n_jobs": 1}
        del parameters["random_splits"], parameters["max_samples"]
        if self.random_splits:
            self.forest_ = backend.ExtraTreesClassifier(**parameters).fit(matrix, labels, sample_weight)
        else:
            drawn = max(round(self.max_samples * len(labels)), 1)
            if sample_weight is not None:
                pool = self._pool(sample_weight)
                matrix, labels = matrix[pool], labels[pool]
            forest = backend.RandomForestClassifier(max_samples=min(drawn, len(labels)), **parameters)
            self.forest_ = forest.fit(matrix, labels)
        self.classes_ = self.forest_.classes_
        if self.random_splits and sample_weight is not None:
            self.forest_ = self.portable()  # oneDAL would scale even a pure leaf's vote by its rows' weight
        return self

    def _pool(self, weights: np.ndarray) -> np.ndarray:
        """Row numbers repeated in proportion to their weights, since oneDAL's bootstrap takes none."""
        repeats = weights / max(weights.min(), weights.mean() / 8)
        rounded = repeats + np.random.default_rng(self.random_state).random(len(weights))
        return np.repeat(np.arange(len(weights)), np.maximum(rounded.astype(int), 1))

    def predict_proba(self, matrix: np.ndarray) -> np.ndarray:
        return self.forest_.predict_proba(matrix)

    def predict(self, matrix: np.ndarray) -> np.ndarray:
        return self.classes_[self.predict_proba(matrix).argmax(axis=1)]

    def portable(self) -> Any:
        """The same trees in scikit-learn's own forest, which loads on every platform."""
        if type(self.forest_).__module__.startswith("sklearn."):
            return self.forest_
        plain = ensemble.ExtraTreesClassifier() if self.random_splits else ensemble.RandomForestClassifier()
        plain.set_params(n_estimators=self.n_estimators)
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
