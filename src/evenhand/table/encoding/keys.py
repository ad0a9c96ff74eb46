"""Words and levels are known by 64-bit keys. Those are quick to look up, and spare a champion the text itself."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np
import pandas as pd

ODD = np.uint64(0x9E3779B97F4A7C15)


def text_keys(texts: Iterable[str]) -> np.ndarray:
    return np.frombuffer(b"".join(blake2b(text.encode(), digest_size=8).digest() for text in texts), "<u8")


def value_keys(values: pd.Series) -> np.ndarray:
    """A key for each row. A gap is a value like any other."""
    if values.dtype.kind == "f":
        return np.nan_to_num(values.to_numpy(dtype=float), nan=np.inf, posinf=np.inf).view(np.uint64)
    found, names = pd.factorize(values.array)
    return text_keys(map(str, [*names.tolist(), ""]))[found]


def pair_keys(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return (first ^ (first >> np.uint64(32))) * ODD + second  # a float's low bits are mostly zeros


def places_among(known: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Each key's place in the sorted `known`, or -1."""
    if not len(known):
        return np.full(len(keys), -1)
    places = np.minimum(np.searchsorted(known, keys), len(known) - 1)
    return np.where(known[places] == keys, places, -1)
