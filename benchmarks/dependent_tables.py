"""Made-up tables whose rows depend on each other, each with fresh rows of new entities or a later period.

Each generator takes a seed and whether the features carry real signal, and gives the training table and the fresh
rows. The seed also picks the size, the classes, the strength of the dependence and how it shows. The label is `label`.
"""

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.stats import norm

FRESH_ROWS = 20_000
SIZES = (600, 1500, 3000)


def _labels(random: np.random.Generator, features: np.ndarray, luck: np.ndarray, signal: bool) -> np.ndarray:
    """Classes of unequal shares, cut from a standard normal score of the first two features and of `luck`."""
    explained = random.uniform(0.3, 0.7) if signal else 0
    score = np.sqrt(explained / 2) * (features[:, 0] - features[:, 1]) + np.sqrt(1 - explained) * luck
    shares = np.geomspace(1, 1 / random.uniform(1.5, 6), random.integers(2, 5))
    return np.array(list("abcd"))[np.searchsorted(norm.ppf(np.cumsum(shares / shares.sum())[:-1]), score)]


def _shared(random: np.random.Generator, owners: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Standard normal columns, each with the given share of its variance common to the rows of one owner."""
    common = random.normal(size=(owners.max() + 1, len(shares)))[owners]
    return np.sqrt(shares) * common + np.sqrt(1 - shares) * random.normal(size=common.shape)


def _owners(random: np.random.Generator, rows: int, mean_size: int) -> np.ndarray:
    total = rows + FRESH_ROWS
    sizes = np.full(total, mean_size) if random.random() < 0.5 else 1 + random.poisson(mean_size - 1, total)
    return np.repeat(np.arange(total), sizes)[:total]


def _frame(features: np.ndarray, labels: np.ndarray, **more) -> pd.DataFrame:
    return pd.DataFrame(features.round(4)).add_prefix("x").assign(**more, label=labels)


def _divided(random: np.random.Generator, table: pd.DataFrame, rows: int, shuffle: bool) -> list[pd.DataFrame]:
    train = table[:rows].sample(frac=1, random_state=random) if shuffle else table[:rows]
    return [train.reset_index(drop=True), table[rows:].reset_index(drop=True)]


def groups(seed: int, signal: bool, rows: int | None = None) -> list[pd.DataFrame]:
    """Customers with several rows each, known by a code, a number, or only by attributes that never change."""
    random = np.random.default_rng([seed, 1])
    rows = rows or int(random.choice(SIZES))
    owners = _owners(random, rows, random.choice([2, 3, 5, 10]))
    features = _shared(random, owners, np.full(random.integers(4, 12), random.choice([0, 0.5, 0.9])))
    luck = _shared(random, owners, random.choice([0.8, 1, 1], 1))[:, 0]
    numbers = random.permutation(10 * len(owners))[owners]
    attributes = {"age": 60, "months": 48, "region": 12, "plan": 4, "children": 4}
    shown = [
        {"who": [f"C{number:x}" for number in numbers]},
        {"ref": numbers},
        {name: random.integers(levels, size=len(owners))[owners] for name, levels in attributes.items()},
    ][seed % 3]
    table = _frame(features, _labels(random, features, luck, signal), **shown)
    return _divided(random, table, rows, shuffle=random.random() < 0.7)


def time(seed: int, signal: bool, rows: int | None = None) -> list[pd.DataFrame]:
    """A log of wandering sensors whose labels come in runs, ordered by a date, by a number or only by the file."""
    random = np.random.default_rng([seed, 2])
    rows = rows or int(random.choice(SIZES))
    total, run, memory = rows + FRESH_ROWS, random.choice([10, 30, 60]), random.choice([0.9, 0.98, 0.995])
    shocks = random.normal(size=(total + 1000, random.integers(4, 12)))
    features = lfilter([np.sqrt(1 - memory**2)], [1, -memory], shocks, axis=0)[1000:]
    luck = random.normal(size=total)[np.arange(total) // run]
    shown = [
        {"at": pd.date_range("2020-01-01", periods=total, freq="h")},
        {"elapsed": random.exponential(60, total).cumsum().round(2)},
        {},
    ][seed % 3]
    table = _frame(features, _labels(random, features, luck, signal), **shown)
    return _divided(random, table, rows, shuffle=bool(shown) and random.random() < 0.5)


def near_copies(seed: int, signal: bool, rows: int | None = None) -> list[pd.DataFrame]:
    """Rows exported several times: with a new date, with a little noise in every number, or with both."""
    random = np.random.default_rng([seed, 3])
    rows = rows or int(random.choice(SIZES))
    owners = _owners(random, rows, random.choice([2, 3, 6]))
    jitter = 0 if seed % 3 == 0 else random.choice([0.01, 0.05, 0.15])
    features = _shared(random, owners, np.full(random.integers(5, 20), 1 - jitter**2))
    originals = features[np.searchsorted(owners, owners)]
    labels = _labels(random, originals, random.normal(size=len(owners))[owners], signal)
    export = np.arange(len(owners)) - np.searchsorted(owners, owners)
    shown = {} if seed % 3 == 1 else {"exported_at": pd.Timestamp("2024-01-01") + pd.to_timedelta(export, "D")}
    return _divided(random, _frame(features, labels, **shown), rows, shuffle=random.random() < 0.7)


GENERATORS = {"groups": groups, "time": time, "near_copies": near_copies}
