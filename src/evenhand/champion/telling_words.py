"""The words that mark out each class's rows."""

import numpy as np
import pandas as pd

from evenhand.learning.rows import thin
from evenhand.table.words import common_words, holding, word_sets

MOST_TEXTS, MOST_WORDS, FEWEST_TEXTS = 5000, 1500, 4
WORDS_SHOWN = 6
BEYOND_LUCK = 15  # of the G statistic: a word unrelated to a class reaches it about once in 20,000 times
LEAST_LIFT = 1.5


def telling_words(texts: pd.Series, labels: np.ndarray, seed: int, least: int = FEWEST_TEXTS) -> dict[int, list[str]]:
    """For each class that has any, the words most surely commoner in its rows than in others (Dunning, 1993)."""
    distinct = np.flatnonzero(~texts.duplicated().to_numpy())  # a form letter counts once
    kept = distinct[thin(labels[distinct], MOST_TEXTS, seed)[0]]
    sets, labels = word_sets(texts.take(kept)), labels[kept]
    words = common_words(sets, least, MOST_WORDS)
    held = holding(sets, words)
    everywhere, found = held.sum(axis=0), {}
    for label in np.unique(labels).tolist():
        own = labels == label
        inside, rows, others = held[own].sum(axis=0), own.sum(), (~own).sum()
        outside = everywhere - inside
        surprise = 2 * (_fit(inside, rows) + _fit(outside, others) - _fit(everywhere, len(kept)))
        surprise[inside * others <= LEAST_LIFT * outside * rows] = 0
        best = np.argsort(-surprise, kind="stable")[:WORDS_SHOWN]
        found[label] = [words[at] for at in best if surprise[at] > BEYOND_LUCK]
    return {label: own for label, own in found.items() if own}


def _fit(hits: np.ndarray, rows: int) -> np.ndarray:
    """The log-likelihood of the counts at their own rate."""
    counts = np.array([hits, rows - hits])
    return (counts * np.log(np.maximum(counts, 1) / max(rows, 1))).sum(axis=0)
