"""Which rows must stay on one side of every split: those of one `data.group`, and those with identical features."""

import zlib
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

import numpy as np
import pandas as pd

from evenhand.findings import Finding, counted
from evenhand.settings import DataSettings

LARGEST_SHARE = 0.05  # of the table: a quarter of a fold, at five folds
SMALL_PATTERN = 10
BLOCK_CELLS = 100_000


def in_blocks(names: Iterable[str], cells_each: int) -> Iterator[list[str]]:
    """As many columns at a time as make one quick array."""
    rest = iter(names)
    while block := list(islice(rest, 1 + BLOCK_CELLS // max(cells_each, 1))):
        yield block


def row_hashes(columns: Mapping[str, np.ndarray | pd.Series]) -> np.ndarray:
    """The sum of the columns' hashes, so that a column can be taken out again."""
    hashes = np.zeros(len(next(iter(columns.values()), ())), np.uint64)
    for names in in_blocks(columns, len(hashes)):
        codes = np.array([_as_integers(columns[name]) for name in names])
        salts = np.array([[zlib.crc32(name.encode("utf-8"))] for name in names], np.uint64)
        hashes += _hashed(_hashed(codes) + salts).sum(axis=0)
    return hashes


def _as_integers(values: np.ndarray | pd.Series) -> np.ndarray:
    return pd.factorize(values)[0] if values.dtype.kind == "O" else np.asarray(values).view(np.int64)


def _hashed(numbers: np.ndarray) -> np.ndarray:
    return pd.util.hash_array(numbers.ravel()).reshape(numbers.shape)


def row_patterns(columns: Mapping[str, np.ndarray | pd.Series], times: np.ndarray | None = None) -> np.ndarray:
    """Numbers the distinct rows from 0, as they first appear. The same features at another time are no copy."""
    return pd.factorize(row_hashes(columns if times is None else {**columns, "": times}))[0]


def equal_pairs(codes: np.ndarray) -> int:
    """How many pairs of rows have the same code."""
    sizes = np.unique(codes, return_counts=True)[1]
    return int(sizes @ (sizes - 1)) // 2


def find_groups(
    patterns: np.ndarray, labels: np.ndarray, named: np.ndarray | None, settings: DataSettings
) -> tuple[np.ndarray, list[Finding]]:
    """`patterns` numbers the distinct rows from 0, and `named` the values of `data.group`, with -1 for a blank."""
    sizes, duplicates = np.bincount(patterns), settings.duplicates
    repeats = len(patterns) - len(sizes)
    own = own_groups(np.full(len(labels), -1) if named is None else named)
    if not repeats:
        return own, []
    verb = "repeats" if repeats == 1 else "repeat"
    seen = f"{counted(repeats, 'row')} {verb} the features of another row."
    if settings.independent and duplicates != "group":
        return own, [Finding("duplicates", None, f"{seen} With data.independent=true, they are split at random.")]
    if duplicates == "ignore":
        message = f"{seen} With data.duplicates=ignore, a model may be scored on a copy of a row that it learned."
        return own, [Finding("duplicates", None, message, doubt=repeats > len(labels) / 20)]
    message = f"{seen} Identical rows stay on one side of every split."
    oversize = _oversize(patterns, labels, sizes) if duplicates == "auto" else np.zeros(len(sizes), bool)
    if oversize.any():
        share = sizes[oversize].sum() / len(labels)
        common = f"{counted(oversize.sum(), 'pattern')} too common for that ({share:.0%} of the rows)"
        message = f"{message[:-1]}, except for {common}."
    groups = own_groups(np.where(oversize[patterns], -1, patterns))
    if named is not None:
        groups = joined(own, groups)
        largest = max(2 * np.bincount(own).max(), 2 * LARGEST_SHARE * len(labels))
        if duplicates == "auto" and np.bincount(groups).max() > largest:
            groups, message = own, f"{seen} They link too many groups to stay together, so only data.group holds."
    return groups, [Finding("duplicates", None, message)]


def own_groups(codes: np.ndarray) -> np.ndarray:
    """Each row marked -1 becomes a group by itself."""
    return pd.factorize(np.where(codes < 0, -1 - np.arange(len(codes)), codes))[0]


def _oversize(patterns: np.ndarray, labels: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Patterns that no fold could hold while keeping the class shares, unless they are the work of oversampling."""
    counts = np.bincount(labels)
    pairs, rows = np.unique(patterns * len(counts) + labels, return_counts=True)
    pattern, label = np.divmod(pairs, len(counts))
    pure = rows == sizes[pattern]
    crowded = (sizes[pattern] > LARGEST_SHARE * len(labels)) | (~pure & (rows > 0.2 * counts[label]))
    # Oversampling leaves one class made of copies beside another whose rows differ.
    single = np.bincount(label, sizes[pattern] == 1, len(counts)) / np.maximum(counts, 1)
    copied = pure & (single[label] < 0.1) & (single[counts > SMALL_PATTERN].max(initial=0) > 0.5)
    oversize = np.zeros(len(sizes), bool)
    oversize[pattern[crowded & ~copied & (rows > SMALL_PATTERN)]] = True
    return oversize


def joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The smallest groups that divide no group of either kind. Both are numbered from 0."""
    rows = len(first)
    if first.max() + 1 == rows:
        return second
    return pd.factorize(connected(first, rows + second, 2 * rows)[first])[0]


def connected(starts: np.ndarray, ends: np.ndarray, nodes: int) -> np.ndarray:
    """Each node's component, in the graph with these links."""
    from scipy.sparse import coo_array, csgraph  # slow to import

    links = coo_array((np.ones(len(starts), bool), (starts, ends)), shape=(nodes, nodes))
    return csgraph.connected_components(links, directed=False)[1].astype(np.int64)
