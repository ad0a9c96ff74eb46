"""Which of the user's columns the champion leans on, and which way the leading ones push."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from evenhand.champion.marks import quantities
from evenhand.champion.model import Champion
from evenhand.learning.rows import thin
from evenhand.scoring.objective import Objective

PREDICTED_ROWS, PREDICTED_CELLS = 8000, 4_000_000  # in all, so that the cost does not grow with the table
FEWEST_ROWS = 200
MOST_SHUFFLES = 5
MOST_COLUMNS, SCREENED_COLUMNS, SCREENING_ROWS = 100, 40, 1000
LEADING_COLUMNS, EFFECT_ROWS = 6, 60
EFFECT_POINTS, EFFECT_LEVELS = (0.01, 0.1, 0.5, 0.9, 0.99), 6


@dataclass(frozen=True)
class Effect:
    """The champion's mean probabilities when every row is given one value: its partial dependence."""

    values: list[float] | list[str]  # ascending `quantities`, or the commonest categories
    chances: np.ndarray  # a row for each value, a column for each class


@dataclass(frozen=True)
class Influence:
    column: str
    loss: float  # how much worse the metric gets when the column is shuffled
    sway: float  # how far that moves the probabilities, from 0 to 1
    effect: Effect | None = None


def permutation_importance(
    champion: Champion, features: pd.DataFrame, truth: np.ndarray, objective: Objective, seed: int
) -> list[Influence]:
    """Largest loss first. Of a very wide table, only the columns that go most closely with the predictions."""
    columns, random = _worth_shuffling(champion, features, truth, seed), np.random.default_rng(seed)
    affordable = min(PREDICTED_ROWS, PREDICTED_CELLS // features.shape[1]) // len(columns)
    kept, weights = thin(truth, max(affordable, FEWEST_ROWS), seed)
    shuffles = int(np.clip(affordable // len(kept), 1, MOST_SHUFFLES))
    own, weights = np.tile(kept, shuffles), np.tile(weights, shuffles)
    changes = [(name, features[name].take(random.integers(len(truth), size=len(own)))) for name in columns]
    no_change = columns[0], features[columns[0]].take(own)
    as_is, *shuffled = _probabilities_with(champion, features.take(own), [no_change, *changes])

    def merit(chances: np.ndarray) -> float:
        return objective.merit_of(truth[own], chances, champion.decide(chances), weights)

    found, whole = [], merit(as_is)
    for name, chances in zip(columns, shuffled, strict=True):
        sway = float(np.abs(chances - as_is).sum(axis=1).mean()) / 2
        found.append(Influence(name, round(whole - merit(chances), 6), round(sway, 6)))
    found.sort(key=lambda influence: (-influence.loss, -influence.sway))
    leading = [one.column for one in found[:LEADING_COLUMNS] if one.sway]
    effects = _effects(champion, features, truth, leading, seed)
    return [replace(influence, effect=effects.get(influence.column)) for influence in found]


def _kinds(champion: Champion, features: pd.DataFrame) -> dict[str, str]:
    kinds = {name: {"f": "number", "M": "date"}.get(dtype.kind, "text") for name, dtype in features.dtypes.items()}
    return kinds | dict.fromkeys(champion.encoder.codes, "category")


def _probabilities_with(champion: Champion, rows: pd.DataFrame, changes: list[tuple[str, pd.Series]]) -> np.ndarray:
    """For each change of one column's values, the probabilities of all the rows. One call predicts them all."""
    # The copy joins the columns into blocks, which a wide table is far quicker to take rows from.
    blocks = rows.copy().take(np.tile(np.arange(len(rows)), len(changes))).reset_index(drop=True)
    for name in dict.fromkeys(name for name, _ in changes):
        parts = [values if changed == name else rows[name] for changed, values in changes]
        blocks[name] = pd.concat(parts, ignore_index=True)
    return champion.probabilities(blocks).reshape(len(changes), len(rows), -1)


def _effects(
    champion: Champion, features: pd.DataFrame, truth: np.ndarray, columns: list[str], seed: int
) -> dict[str, Effect]:
    kinds = _kinds(champion, features)
    tried = {name: _values_to_try(features[name].dropna(), kinds[name]) for name in columns if kinds[name] != "text"}
    tried = {name: values for name, values in tried.items() if len(values) > 1}
    if not tried:
        return {}
    kept, weights = thin(truth, EFFECT_ROWS, seed)
    changes = [(name, values.take([at] * len(kept))) for name, values in tried.items() for at in range(len(values))]
    chances = np.average(_probabilities_with(champion, features.take(kept), changes), axis=1, weights=weights)
    parts = np.split(chances, np.cumsum([len(values) for values in tried.values()])[:-1])
    plain = [own if kinds[name] == "category" else quantities(own, kinds[name]) for name, own in tried.items()]
    return {name: Effect(values.tolist(), part) for name, values, part in zip(tried, plain, parts, strict=True)}


def _values_to_try(values: pd.Series, kind: str) -> pd.Series:
    if kind == "category":
        return pd.Series(values.value_counts().index[:EFFECT_LEVELS])
    return values.quantile(EFFECT_POINTS, interpolation="nearest").dropna().drop_duplicates(ignore_index=True)


def _worth_shuffling(champion: Champion, features: pd.DataFrame, truth: np.ndarray, seed: int) -> list[str]:
    kinds = _kinds(champion, features)
    if len(kinds) <= MOST_COLUMNS:
        return list(kinds)
    rows = features.take(thin(truth, SCREENING_ROWS, seed)[0])
    chances = champion.probabilities(rows)
    chances = (chances - chances.mean(axis=0)) / (chances.std(axis=0) + 1e-9)
    closeness = {name: _closeness(values, kinds[name], chances) for name, values in rows.items()}
    return sorted(kinds, key=lambda name: -closeness[name])[:SCREENED_COLUMNS]


def _closeness(values: pd.Series, kind: str, chances: np.ndarray) -> float:
    """How far some class's standardised chances differ between the column's values, or its quarters, beyond luck."""
    if kind == "text":
        return np.inf
    parts = pd.factorize(values, sort=True)[0] + 1
    if kind != "category":
        parts = np.ceil(4 * parts / max(parts.max(), 1)).astype(int)
    sizes = np.bincount(parts)
    sums = np.zeros((len(sizes), chances.shape[1]))
    np.add.at(sums, parts, chances)
    freedom = max(int(np.count_nonzero(sizes)) - 1, 1)
    return float(((sums**2 / np.maximum(sizes, 1)[:, None]).sum(axis=0).max() - freedom) / np.sqrt(freedom))
