"""An ensemble's trees as a few flat arrays, which save many times faster than the trees, and compress better."""

import copy
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier


def is_grove(trees: Any) -> bool:
    """Whether this is a list of fitted trees that differ only in their nodes and seeds."""
    if type(trees) is not list or len(trees) < 2 or type(trees[0]) not in (DecisionTreeClassifier, ExtraTreeClassifier):
        return False
    if not all(type(tree) is type(trees[0]) and hasattr(tree, "tree_") for tree in trees):
        return False
    first, *others = (vars(tree) | dict.fromkeys(("tree_", "random_state"), 0) for tree in trees)
    return all(
        own.keys() == first.keys() and all(np.array_equal(own[key], first[key]) for key in own) for own in others
    )


def join_trees(trees: list[Any]) -> dict[str, Any]:
    states = [tree.tree_.__getstate__() for tree in trees]
    nodes = np.concatenate([state["nodes"] for state in states])
    return {
        "first": trees[0],
        "seeds": np.array([tree.random_state for tree in trees]),
        "sizes": np.array([state["node_count"] for state in states]),
        "depths": np.array([state["max_depth"] for state in states]),
        "nodes": {field: _narrow(nodes[field]) for field in nodes.dtype.names or ()},
        "values": _narrow(np.concatenate([state["values"] for state in states])),
    }


def split_trees(grove: dict[str, Any]) -> list[Any]:
    """The trees again, exactly. Each is built as pickle would build the first, from its own nodes."""
    make, arguments, state = grove["first"].tree_.__reduce__()
    trees, ends = [], np.cumsum(grove["sizes"])
    for seed, size, depth, end in zip(grove["seeds"].tolist(), grove["sizes"], grove["depths"], ends, strict=True):
        nodes, values = np.zeros(size, state["nodes"].dtype), grove["values"][end - size : end].astype(float)
        for field, column in grove["nodes"].items():
            nodes[field] = column[end - size : end]
        tree = copy.copy(grove["first"])
        tree.random_state, tree.tree_ = seed, make(*arguments)
        tree.tree_.__setstate__({"max_depth": depth, "node_count": size, "nodes": nodes, "values": values})
        trees.append(tree)
    return trees


def _narrow(values: np.ndarray) -> np.ndarray:
    """In the smallest type that loses nothing."""
    with np.errstate(all="ignore"):
        kinds = (np.int8, np.int16, np.int32, np.float32)
        return next((narrow for kind in kinds if np.array_equal(narrow := values.astype(kind), values)), values.copy())
