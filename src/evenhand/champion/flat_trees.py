"""A booster's trees as flat arrays. One row walks them all at once, sooner than its library sets up a call."""

import json
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

# For each node: its column, the greatest value that goes left, its two children, and its value if it is a leaf.
Nodes = tuple[Any, ...]
LEAF = -1  # in place of a child


@dataclass(frozen=True)
class FlatTrees:
    columns: np.ndarray
    limits: np.ndarray
    children: np.ndarray  # left, then right. A leaf is its own child
    values: np.ndarray
    roots: np.ndarray
    outputs: np.ndarray  # the margin to which each tree adds
    depth: int

    @classmethod
    def of(cls, trees: list[Nodes], outputs: Any) -> "FlatTrees":
        sizes = [len(tree[0]) for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])
        columns, limits, left, right, values = (np.concatenate(part) for part in zip(*trees, strict=True))
        is_leaf = left == LEAF
        children = np.where(is_leaf, np.arange(len(left)), np.repeat(roots, sizes) + np.array([left, right])).astype(
            int
        )
        depth, reached = 0, roots
        while len(reached := children[:, reached[~is_leaf[reached]]].ravel()):
            depth += 1
        return cls(np.where(is_leaf, 0, columns).astype(int), limits, children, values, roots, np.array(outputs), depth)

    def margins(self, row: np.ndarray) -> np.ndarray:
        at, (left, right) = self.roots, self.children
        for _ in range(self.depth):
            at = np.where(row[self.columns[at]] <= self.limits[at], left[at], right[at])
        return np.bincount(self.outputs, self.values[at])


def of_xgboost(booster: Any, rounds: int) -> FlatTrees | None:
    """From its JSON model. None unless these are plain trees on numbers. Zero `rounds` means all."""
    kept = booster[:rounds] if rounds else booster
    model = json.loads(kept.save_raw("json"))["learner"]["gradient_booster"].get("model", {})
    trees = model.get("trees", [])
    if not trees or any(any(tree["split_type"]) or int(tree["tree_param"]["size_leaf_vector"]) > 1 for tree in trees):
        return None
    nodes = []
    for tree in trees:
        held = np.array(tree["split_conditions"], np.float32)  # a leaf's value, or the least that goes right
        limits = np.nextafter(held, np.float32(-np.inf))
        nodes.append((tree["split_indices"], limits, tree["left_children"], tree["right_children"], held))
    return FlatTrees.of(nodes, model["tree_info"])


def of_lightgbm(booster: Any) -> FlatTrees | None:
    """From its text model, which ends at the best round. None unless these are plain trees on numbers."""
    text = booster.model_to_string()
    names = ("decision_type", "split_feature", "threshold", "left_child", "right_child", "leaf_value")
    lines = (re.findall(rf"\n{name}=(.*)", text) for name in names)
    nodes = []
    for tree in zip(*lines, strict=True):
        kinds, columns, limits, left, right, leaves = (np.array(line.split(), float) for line in tree)
        if (kinds.astype(int) & 0b101).any():  # a split on a category, or one that takes zero for missing
            return None
        left, right = (np.where(child < 0, len(columns) - 1 - child, child) for child in (left, right))  # leaves follow
        padded = (np.append(part, np.full(len(leaves), LEAF)) for part in (columns, limits, left, right))
        nodes.append((*padded, np.append(np.zeros(len(columns)), leaves)))
    if not nodes or re.search(r"\n(is_linear=1|average_output)|sigmoid:(?!1\n| )", text):
        return None
    return FlatTrees.of(nodes, np.arange(len(nodes)) % booster.num_model_per_iteration())
