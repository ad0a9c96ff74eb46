"""Which of the user's columns the champion leans on, and which way the leading ones push."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np
import pandas as pd

from evenhand.champion.marks import quantities
from evenhand.champion.model import Champion
from evenhand.learning.rows import thin
from evenhand.scoring.objective import Objective

PREDICTED_ROWS, PREDICTED_CELLS = 8000, 4_000_000  # in all, so that the cost does not grow with the table
FEWEST_ROWS = 200
BATCH_CELLS = 40_000_000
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
    champion: Champion,
    features: pd.DataFrame,
    truth: np.ndarray,
    objective: Objective,
    seed: int,
    weights: np.ndarray | None = None,
) -> list[Influence]:
    """Largest loss first. Of a very wide table, only the columns that go most closely with the predictions.

    `weights` bring the rows to the classes' real shares.
    """
    trial = _Trial(champion, features, truth, weights, seed)
    found = sorted(trial.shuffled(trial.worth_shuffling(), objective), key=lambda one: (-one.loss, -one.sway))
    effects = trial.effects([one.column for one in found[:LEADING_COLUMNS] if one.sway])
    return [replace(one, effect=effects.get(one.column)) for one in found]


@dataclass(frozen=True)
class _Trial:
    """Asks the champion about rows that it did not learn from, with one column changed at a time."""

    champion: Champion
    features: pd.DataFrame
    truth: np.ndarray
    weights: np.ndarray | None
    seed: int

    @cached_property
    def kinds(self) -> dict[str, str]:
        dtypes = self.features.dtypes.items()
        kinds = {name: {"f": "number", "M": "date"}.get(dtype.kind, "text") for name, dtype in dtypes}
        return kinds | dict.fromkeys(self.champion.encoder.codes, "category")

    @property
    def budget(self) -> int:
        """In rows to predict."""
        return min(PREDICTED_ROWS, PREDICTED_CELLS // self.features.shape[1])

    def worth_shuffling(self) -> list[str]:
        if len(self.kinds) <= MOST_COLUMNS:
            return list(self.kinds)
        rows = self.features.take(self._some_rows(SCREENING_ROWS)[0])
        closeness = _closeness(_parts(rows, self.kinds), self.champion.probabilities(rows))
        closeness[[self.kinds[name] == "text" for name in rows]] = np.inf
        return rows.columns[np.argsort(-closeness, kind="stable")[:SCREENED_COLUMNS]].tolist()

    def shuffled(self, columns: list[str], objective: Objective) -> Iterator[Influence]:
        features, random = self.features, np.random.default_rng(self.seed)
        affordable = self.budget // len(columns)
        kept, weights = self._some_rows(max(affordable, FEWEST_ROWS))
        shuffles = int(np.clip(affordable // len(kept), 1, MOST_SHUFFLES))
        own, weights = np.tile(kept, shuffles), np.tile(weights, shuffles)
        odds = None if self.weights is None else self.weights / self.weights.sum()
        changes = [(name, features[name].take(random.choice(len(features), len(own), p=odds))) for name in columns]
        answers = self._probabilities_with(own, [(columns[0], features[columns[0]].take(own)), *changes])

        def merit(chances: np.ndarray) -> float:
            return objective.merit_of(self.truth[own], chances, self.champion.decide(chances), weights)

        as_is = next(answers)
        whole = merit(as_is)
        for name, chances in zip(columns, answers, strict=True):
            sway = float(np.abs(chances - as_is).sum(axis=1).mean()) / 2
            yield Influence(name, round(whole - merit(chances), 6), round(sway, 6))

    def effects(self, columns: list[str]) -> dict[str, Effect]:
        """With hundreds of classes or thousands of columns, only the first few columns are affordable."""
        kept, weights = self._some_rows(EFFECT_ROWS)
        columns = [name for name in columns if self.kinds[name] != "text"]
        affordable = max(self.budget // (len(kept) * len(EFFECT_POINTS)), 1)
        tried = {name: _values_to_try(self.features[name].dropna(), self.kinds[name]) for name in columns[:affordable]}
        tried = {name: values for name, values in tried.items() if len(values) > 1}
        changes = [(name, values.take([at] * len(kept))) for name, values in tried.items() for at in range(len(values))]
        means = (np.average(own, axis=0, weights=weights) for own in self._probabilities_with(kept, changes))
        return {
            name: Effect(_plain(values, self.kinds[name]), np.array(list(islice(means, len(values)))))
            for name, values in tried.items()
        }

    def _some_rows(self, most: int) -> tuple[np.ndarray, np.ndarray]:
        kept, weights = thin(self.truth, most, self.seed)
        return kept, weights if self.weights is None else weights * self.weights[kept]

    def _probabilities_with(self, positions: np.ndarray, changes: list[tuple[str, pd.Series]]) -> Iterator[np.ndarray]:
        """For each change of one column's values, the probabilities of these rows. One call predicts many changes."""
        rows = self.features.take(positions).copy()  # joins the columns into blocks, which are far quicker to take from
        size = max(BATCH_CELLS // rows.size, 1)
        for batch in (changes[start : start + size] for start in range(0, len(changes), size)):
            copies = rows.take(np.tile(np.arange(len(rows)), len(batch))).reset_index(drop=True)
            for name in dict(batch):
                as_is = rows[name]
                parts = [values if changed == name else as_is for changed, values in batch]
                copies[name] = pd.concat(parts, ignore_index=True)
            yield from np.split(self.champion.probabilities(copies), len(batch))


def _values_to_try(values: pd.Series, kind: str) -> pd.Series:
    if kind == "category":
        return pd.Series(values.value_counts().index[:EFFECT_LEVELS])
    return values.quantile(EFFECT_POINTS, interpolation="nearest").dropna().drop_duplicates(ignore_index=True)


def _plain(values: pd.Series, kind: str) -> list[float] | list[str]:
    return (values if kind == "category" else quantities(values, kind)).tolist()


def _parts(rows: pd.DataFrame, kinds: dict[str, str]) -> np.ndarray:
    """Numbers each cell by its category, or by the quarter of its column's values that it is in. Blanks are 0."""
    ranks = rows.rank(method="dense").fillna(0).to_numpy()
    quarters = np.ceil(4 * ranks / np.maximum(ranks.max(axis=0), 1))
    return np.where([kinds[name] == "category" for name in rows], ranks, quarters).astype(int)


def _closeness(parts: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """For each column, how far some class's standardised chances differ between its parts, beyond luck."""
    starts = np.append(0, (parts.max(axis=0) + 1).cumsum()[:-1])
    bins = (parts + starts).ravel()
    sizes = np.bincount(bins)
    freedom = np.maximum(np.add.reduceat(sizes > 0, starts) - 1, 1)
    standardised = (chances - chances.mean(axis=0)) / (chances.std(axis=0) + 1e-9)
    sums = (np.bincount(bins, own.repeat(len(starts))) for own in standardised.T)
    spread = np.max([np.add.reduceat(own**2 / np.maximum(sizes, 1), starts) for own in sums], axis=0)
    return (spread - freedom) / np.sqrt(freedom)
