"""Made-up problems for `honesty.py`. Each gives a training table, fresh rows to find the truth on, and its settings."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd
from dependent_tables import GENERATORS
from sklearn.datasets import make_classification

FRESH_ROWS = 10_000
NOISE_EVERY = 4
SWITCHES = {  # a learner, its remedies and its bound; the folds learn from 64% of a table, and the champion from all
    "exact_rows": ({"models": ["kernel_svm"], "remedies": ["none", "class_weight"], "refits": 1}, 2500),
    "_max_rows_": ({"models": ["knn"], "remedies": ["none"], "model": {"knn": {"_max_rows_": 1000}}}, 1000),
    "race.max_rows": ({"models": ["softmax", "tree"], "remedies": ["none"], "race": {"max_rows": 1000}}, 1000),
    "sampler": ({"models": ["knn"], "remedies": ["smote"], "remedy": {"smote": {"_max_rows_": 1500}}}, 900),
}
AROUND = (0.8, 1.1, 1.4, 1.7)  # times the bound: all fits below it, only the champion above it, and so on


@dataclass(frozen=True)
class Problem:
    train: pd.DataFrame
    fresh: pd.DataFrame
    settings: dict = field(default_factory=dict)


def clusters(rows: int, shares: np.ndarray | list, separation: float, seed: int) -> pd.DataFrame:
    features, labels = make_classification(
        rows, 10, n_informative=5, n_classes=len(shares), weights=list(shares / np.sum(shares)), class_sep=separation,
        flip_y=0, random_state=seed,
    )  # fmt: skip
    return pd.DataFrame(features).add_prefix("x").assign(label=[f"c{label}" for label in labels])


def independent(seed: int, sizes: tuple[int, ...] = (200, 400, 800, 1600), signal: bool = True) -> Problem:
    random = np.random.default_rng(seed)
    rows, classes = int(random.choice(sizes)), int(random.integers(2, 6))
    shares = np.geomspace(1, 1 / random.uniform(3, 20), classes)
    table = clusters(rows + FRESH_ROWS, shares, random.uniform(0.5, 2), seed)
    table = table if signal else table.assign(label=np.random.default_rng(seed).permutation(table.label))
    return Problem(table[:rows], table[rows:])


def saturated(seed: int) -> Problem:
    """A few columns and a straight boundary: more rows teach almost nothing, so no allowance for them is earned."""
    random = np.random.default_rng(seed)
    rows, classes = int(random.choice([200, 400, 800, 1600])), int(random.integers(2, 5))
    shares = np.geomspace(1, 1 / random.uniform(3, 10), classes)
    labels = random.choice(classes, rows + FRESH_ROWS, p=shares / shares.sum())
    features = random.normal(size=(len(labels), random.integers(2, 6)))
    features[:, 0] += random.uniform(1, 3) * labels
    table = pd.DataFrame(features).add_prefix("x").assign(label=[f"c{label}" for label in labels])
    return Problem(table[:rows], table[rows:])


def dependent(kind: str, seed: int) -> Problem:
    return Problem(*GENERATORS[kind](seed, signal=seed % NOISE_EVERY > 0))


def few_groups(seed: int) -> Problem:
    """A few hospitals, each with its own patients and its own idea of the label; the fresh rows are of 200 others."""
    random = np.random.default_rng(seed)
    known, size = (4, 6, 10, 20, 50)[seed % 5], 100
    hospital = np.repeat(np.arange(known + 200), size)
    features = random.normal(size=(len(hospital), 4)) + random.normal(0, 0.5, (known + 200, 4))[hospital]
    slopes = random.normal([1.5, -1, 0.5, 0], 0.7, (known + 200, 4))[hospital]
    score = (features * slopes).sum(axis=1) + random.logistic(size=len(hospital))
    table = pd.DataFrame(features).add_prefix("x").assign(hospital=hospital, label=np.where(score > 2, "c1", "c0"))
    return Problem(table[: known * size], table[known * size :], {"data": {"group": "hospital"}})


def enriched(told_by: str, seed: int) -> Problem:
    """Two fifths of the training rows are positive. New rows' share is told by `prevalence` or by a `test` table."""
    random = np.random.default_rng(seed)
    rows, share = int(random.choice([600, 1500])), float(random.choice([0.11, 0.05 if told_by == "test" else 0.01]))
    table = clusters(rows + 3 * FRESH_ROWS, [0.6, 0.4], random.uniform(0.7, 2), seed)
    kept = (table.label == "c0") | (random.random(len(table)) < share / (1 - share) * 0.6 / 0.4)
    new = table[rows:][kept[rows:]]
    told = {"prevalence": {"prevalence": [{"label": "c1", "share": share}]}, "test": {"test_path": new[:1000]}}
    return Problem(table[:rows], new[1000:], {"data": told[told_by]})


def around_a_switch(name: str, seed: int) -> Problem:
    (settings, bound), random = SWITCHES[name], np.random.default_rng(seed)
    rows = round(bound * AROUND[seed % len(AROUND)])
    table = clusters(rows + FRESH_ROWS, [0.9, 0.1], random.uniform(0.7, 2), seed)
    return Problem(table[:rows], table[rows:], settings)


KINDS = {
    "signal": independent,
    "noise": partial(independent, signal=False),
    "saturated": saturated,
    **{kind: partial(dependent, kind) for kind in GENERATORS},
    "few_groups": few_groups,
    "prevalence": partial(enriched, "prevalence"),
    "test_shares": partial(enriched, "test"),
    **{f"switch:{name}": partial(around_a_switch, name) for name in SWITCHES},
}
