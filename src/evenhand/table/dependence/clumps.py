"""Near-copies: a few rows that lie much closer to each other than to any other row."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from evenhand.table.grouping import connected

LEAF_ROWS, DISTANCES = 1024, 10_000_000  # leaves grow beyond so many rows while a tree has fewer distances
FURTHER = 10
FARTHEST = 256  # neighbour that is looked at; a clump holds up to a quarter as many rows
LEAST_JUMP = 1.25  # from the distance of a clump's last row to that of the next row
LEAST_SURPRISE = 4.0  # evenly scattered rows jump so far once in e to this power
PASSES = 3
LEAST_SHARE = 0.02


@dataclass(frozen=True)
class Neighbours:
    """For each row."""

    clump: np.ndarray
    outsider: np.ndarray  # the nearest row beyond its clump
    nearest: np.ndarray
    further: np.ndarray  # a row that is still near, but too far down the list to be of the same few


def find_neighbours(points: np.ndarray, random: np.random.Generator) -> Neighbours:
    """Rows are compared only within the leaves of a random tree, which takes n log n.

    A cut may part a clump, so where one tree finds some, others follow.
    """
    rows, links = np.arange(len(points)), []
    found, leaf_rows = np.zeros((4, len(points)), np.int64), max(LEAF_ROWS, DISTANCES // len(points))
    for _ in range(PASSES if len(points) > leaf_rows else 1):
        for leaf in _leaves(points, rows, leaf_rows, random):
            found[:, leaf] = leaf[_neighbours_in_leaf(points[leaf])]
        links.append(found[0].copy())
        if np.mean(found[0] != rows) < LEAST_SHARE:
            break
    return Neighbours(connected(np.tile(rows, len(links)), np.concatenate(links), len(rows)), *found[1:])


def _leaves(points: np.ndarray, rows: np.ndarray, most: int, random: np.random.Generator) -> Iterator[np.ndarray]:
    if len(rows) <= most:
        yield rows
        return
    along = points[rows] @ random.standard_normal(points.shape[1], np.float32)
    for half in np.array_split(rows[np.argpartition(along, len(rows) // 2)], 2):
        yield from _leaves(points, half, most, random)


def _neighbours_in_leaf(points: np.ndarray) -> np.ndarray:
    """As the fields of `Neighbours`, with a clump known by its first row."""
    centred, rows = points - points.mean(axis=0), np.arange(len(points))
    lengths = (centred**2).sum(axis=1)
    squares = lengths[:, None] + lengths - 2 * centred @ centred.T
    squares[rows, rows] = -np.inf
    farthest = min(FARTHEST, len(points) // 2)
    largest = farthest // 4
    nearest = np.sort(squares, axis=1)[:, : farthest + 1]
    # Below the floor, distances are rounding errors.
    logs = np.log(np.maximum(nearest[:, 1:], 1e-5 * lengths[:, None] + 1e-12)) / 2
    dimension = np.log(4) / np.maximum(logs[:, -1] - logs[:, largest - 1], 1e-2)
    jumps = np.diff(logs[:, :largest], axis=1)
    # Among evenly scattered rows, each of these products follows the standard exponential distribution.
    surprise = jumps * np.arange(1, largest) * dimension[:, None]
    jumps[(surprise < LEAST_SURPRISE) | (jumps < np.log(LEAST_JUMP))] = 0
    copies = np.where(jumps.any(axis=1), jumps.argmax(axis=1) + 1, 0)
    first = (squares <= nearest[rows, copies, None]).argmax(axis=1)
    return np.array([first, *((squares == nearest[rows, at, None]).argmax(axis=1) for at in (copies + 1, 1, FURTHER))])
