"""What the labels say of a suspect: first whether partners agree, and then whether that flatters a quick model."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from evenhand.table.dependence.clocks import WANDERING
from evenhand.table.dependence.clues import Clue, points_of
from evenhand.table.dependence.pairs import Suspect
from evenhand.table.grouping import joined, own_groups
from evenhand.table.stratifying import deal

MOST_CLASSES = 30
FEWEST_UNITS = 4  # entities or runs of a class. With fewer, keeping them apart only hides the class from the model
SURE = 3.0  # standard errors
PERIODS, FOLDS, TREES = 10, 3, 20
STRETCH = 250  # of rows in time that are sampled together
LEAST_DRIFT = 0.05  # in macro-F1


@dataclass(frozen=True)
class Scores:
    """Of a quick model on the same rows, in macro-F1."""

    at_random: float
    kept_apart: float
    error: float  # of the difference

    @property
    def gap(self) -> float:
        return self.at_random - self.kept_apart


def flattery(
    suspect: Suspect, clues: list[Clue], labels: np.ndarray, groups: np.ndarray, random: np.random.Generator
) -> Scores | None:
    """Both scores, if a random split flatters. A label of -1 is not to be seen, and `groups` stay whole anyway."""
    suspect = replace(suspect, pairs=suspect.pairs.within(labels >= 0).across(groups))
    drifts = suspect.in_time and (suspect.is_calendar or _features_wander(suspect, clues, labels))
    labels = _recurring(suspect, labels, 2 if drifts else FEWEST_UNITS)
    if labels.max() < 1:
        return None
    if _partners_agree(suspect, labels):
        least, errors = suspect.least_gap, 1.5
    elif drifts:
        least, errors = LEAST_DRIFT, 4
    else:
        return None
    scores = _score_both_ways(suspect, clues, labels, groups, random)
    return scores if scores.gap >= max(least, errors * scores.error) else None


def _features_wander(suspect: Suspect, clues: list[Clue], labels: np.ndarray) -> bool:
    """Within a class, since in a file that is sorted by label the features change with it."""
    pairs = suspect.pairs
    pairs = pairs[(labels[pairs.rows] == labels[pairs.partners]) & (labels[pairs.rows] == labels[pairs.rivals])]
    return len(pairs) >= 30 and pairs.resemblance(clues, suspect.columns) > WANDERING


def _recurring(suspect: Suspect, labels: np.ndarray, fewest: int) -> np.ndarray:
    """The commonest classes that come in enough runs or entities, numbered anew. In a sorted file, none does."""
    rows = np.flatnonzero(labels >= 0)
    rows = rows[np.argsort(suspect.codes[rows], kind="stable")]
    codes, own = suspect.codes[rows], labels[rows]
    units = np.cumsum(np.diff(own, prepend=-1) != 0) if suspect.in_time else own_groups(codes)
    counts = np.bincount(own, minlength=1)
    recurs = np.bincount(pd.unique(units * len(counts) + own) % len(counts), minlength=len(counts)) >= fewest
    counts *= recurs | (suspect.is_calendar and recurs.any())  # in a log, a class of one episode is flattered most
    kept = np.argsort(-counts, kind="stable")[: min(MOST_CLASSES, np.count_nonzero(counts))]
    return pd.Index(kept).get_indexer(labels)


def _partners_agree(suspect: Suspect, labels: np.ndarray) -> bool:
    pairs = suspect.pairs.within(labels >= 0)
    classes = np.arange(labels.max() + 1)
    own, partners, rivals = (labels[rows, None] == classes for rows in (pairs.rows, pairs.partners, pairs.rivals))
    near, far = own != partners, own != rivals
    counted = np.ones(near.shape, bool)
    if suspect.in_time and len(pairs):
        # One or two changes, as where a feature passes a threshold, make no runs: a class's best two periods go.
        period = np.argsort(np.argsort(suspect.codes[pairs.rows], kind="stable")) * PERIODS // len(pairs)
        gains = np.array([far[period == at].sum(axis=0) - near[period == at].sum(axis=0) for at in range(PERIODS)])
        counted = (np.argsort(np.argsort(gains, axis=0), axis=0) < PERIODS - 2)[period]
    near, far, shares = (near & counted).sum(axis=0), (far & counted).sum(axis=0), own.sum(axis=0) / max(len(own), 1)
    by_chance = 2 * shares * (1 - shares) * counted.sum(axis=0)
    agreement = np.mean((far - near) / np.maximum(by_chance, 1))
    by_class, pooled = (far - near) / np.sqrt(far + near + 1), (far - near).sum() / np.sqrt(2 * (far + near).sum() + 1)
    return bool(max(by_class.max(), pooled) >= SURE and agreement >= suspect.least_agreement)


def _score_both_ways(
    suspect: Suspect, clues: list[Clue], labels: np.ndarray, groups: np.ndarray, random: np.random.Generator
) -> Scores:
    rows = _sample(suspect, labels, random)
    truth, codes = labels[rows], suspect.codes[rows]
    points = points_of([clue for clue in clues if clue.name not in suspect.identifiers], rows)
    thirds = np.full(FOLDS, 1 / FOLDS)
    if suspect.in_time:
        apart = np.arange(len(rows)) * FOLDS // len(rows)
    else:
        apart = deal(truth, joined(own_groups(groups[rows]), own_groups(codes)), thirds, random)
    keys = _lookup_keys(suspect, clues, rows)
    guesses = [_predict(points, keys, truth, parts) for parts in (deal(truth, groups[rows], thirds, random), apart)]
    weights = 1 / np.bincount(truth)[truth] / len(np.unique(truth))
    changes = weights * ((guesses[0] == truth).astype(int) - (guesses[1] == truth))
    return Scores(_macro_f1(truth, guesses[0]), _macro_f1(truth, guesses[1]), float(np.linalg.norm(changes)))


def _sample(suspect: Suspect, labels: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Whole entities or stretches of time, in the order of their codes. Those with rare classes are preferred."""
    rows = random.permutation(np.flatnonzero(labels >= 0))
    rows = rows[np.argsort(suspect.codes[rows], kind="stable")]
    codes, wanted = suspect.codes[rows], np.clip(len(rows) // 10, 3000, 20_000)
    if suspect.in_time:
        units = np.arange(len(rows)) // STRETCH
    else:
        few = (codes < 0) | (np.arange(len(rows)) - np.searchsorted(codes, codes) < wanted // 50)
        rows, units = rows[few], own_groups(codes[few])
    sizes, rarity = np.bincount(units), np.bincount(labels[rows])[labels[rows]] ** -0.5
    order = np.argsort(random.exponential(size=len(sizes)) * sizes / np.bincount(units, rarity))
    return rows[np.isin(units, order[np.cumsum(sizes[order]) <= wanted])]


def _lookup_keys(suspect: Suspect, clues: list[Clue], rows: np.ndarray) -> np.ndarray:
    """What a good model could look up in the suspect's own column, but a small forest would not find. -1 is nothing."""
    if len(suspect.columns) != 1 or not any(clue.is_feature for clue in clues if clue.name in suspect.columns):
        return np.full(len(rows), -1)
    if not suspect.in_time:
        return suspect.codes[rows]
    streams = np.zeros(len(rows)) if suspect.streams is None else suspect.streams[rows]
    return np.argsort(np.argsort(streams, kind="stable")) // 6


def _predict(points: np.ndarray, keys: np.ndarray, truth: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """Each part's labels from the other parts: by a forest, or if that is better, with the labels of its key too."""
    from sklearn.ensemble import ExtraTreesClassifier  # slow to import, and most tables never come this far

    guesses, keys = np.zeros((2, len(truth)), int), np.unique(np.append(keys, -1), return_inverse=True)[1][:-1]
    points = points if points.shape[1] else np.zeros((len(truth), 1))
    for part in np.unique(parts):
        fit = parts != part
        forest = ExtraTreesClassifier(TREES, random_state=0).fit(points[fit], truth[fit])
        seen = np.zeros((keys.max() + 1, truth.max() + 1))
        np.add.at(seen, (keys[fit], truth[fit]), keys[fit] > 0)
        shares = np.bincount(truth[fit])[forest.classes_] / fit.sum()
        votes = (forest.predict_proba(points[~fit]) + 0.1 * shares) / shares**0.5
        recalled = seen[keys[~fit]][:, forest.classes_] / shares + 1
        guesses[:, ~fit] = forest.classes_[np.argmax([votes, votes * recalled], axis=2)]
    return max(guesses, key=lambda own: _macro_f1(truth, own))


def _macro_f1(truth: np.ndarray, guesses: np.ndarray) -> float:
    from sklearn.metrics import f1_score

    return float(f1_score(truth, guesses, average="macro"))
