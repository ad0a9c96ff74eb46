"""Roughly what a fit costs. It follows from the table's shape and never from a clock, so plans repeat exactly."""

from dataclasses import dataclass

from evenhand.learning.rows import Rows
from evenhand.settings import BASELINE, ModelSpec

USUAL_ROUNDS, STOPPED_ROUNDS = 100, 200
AMPLE_CLASSES = 100
BY_CLASS = ("xgboost", "lightgbm", "HistGradientBoosting")  # these grow a tree for each class in each round


@dataclass(frozen=True)
class Shape:
    columns: int
    onehot_columns: int
    sparse_columns: int
    sparse_per_row: float
    classes: int

    @classmethod
    def of(cls, rows: Rows) -> "Shape":
        width, filled = (0, 0) if rows.sparse is None else (rows.sparse.shape[1], rows.sparse.nnz)
        onehot = rows.layout.onehot(rows.matrix[:1]).size
        return cls(rows.matrix.shape[1], onehot, width, filled / len(rows.labels), len(rows.costs))

    def seconds(self, spec: ModelSpec, rows: int) -> float:
        """On one core of a current server, within a factor of about two."""
        rows = min(rows, spec.max_rows or rows)
        if spec.family in ("softmax", "reduction"):
            return self._linear(spec, rows)
        if spec.family == "boosting":
            return self._boosting(spec, rows)
        many = max(self.classes - AMPLE_CLASSES, 0)  # every node of a tree, and a net's last layer, holds them all
        by_row = {
            BASELINE: 1e-7,
            "tree": 3e-7 * self.columns + 5e-8 * many,
            "kernel": 5e-5 + 2e-8 * self.onehot_columns,
            "neighbours": 3e-6 + 2e-11 * rows * self.onehot_columns,
            "net": 6e-5 + 4e-7 * self.onehot_columns + 1e-6 * many,
        }
        return rows * by_row.get(spec.family, 1.2e-6 * (self.columns + 15 + many))  # all others count as forests

    @property
    def _outputs(self) -> int:
        return self.classes if self.classes > 2 else 1

    def _linear(self, spec: ModelSpec, rows: int) -> float:
        passes = rows * (self.onehot_columns + 3 * self.sparse_per_row) * self._outputs**0.5 * 1e-7
        pairs = self.classes * (self.classes - 1) / 2 if "OneVsOne" in spec.target_name else 0
        return passes + self.sparse_columns * self._outputs * 1e-6 + pairs * 2e-3

    def _boosting(self, spec: ModelSpec, rows: int) -> float:
        rounds = spec.parameters.get("n_estimators") or spec.parameters.get("max_iter") or USUAL_ROUNDS
        rounds = min(rounds, STOPPED_ROUNDS) if spec.patience else rounds
        trees = rounds * (self._outputs if any(name in spec.target_name for name in BY_CLASS) else 1)
        return trees * (1.7e-9 * rows * (self.columns + 15) + 2e-6 * self.columns + 2e-4)
