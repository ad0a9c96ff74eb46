"""Columns of words, for learners that take sparse columns and for those that take none."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix, hstack

from evenhand.table.encoding.categories import principal_axes
from evenhand.table.encoding.embedding import Embedding
from evenhand.table.encoding.layout import Columns
from evenhand.table.encoding.words import Words

MOST_SCORES = 24
SMOOTHING = 0.1
MEANING_AXES = 32


@dataclass(frozen=True)
class Text:
    """The summary is how the words speak for each class, by naive Bayes, which is cheap to fit without each part."""

    words: list[Words]
    weights: np.ndarray  # a row for each sparse column
    offsets: np.ndarray

    @classmethod
    def learn(cls, texts: pd.DataFrame, labels: np.ndarray, parts: np.ndarray) -> tuple["Text", Columns]:
        """Also the rows as encoded. Their scores come from the other `parts`, or learners would trust them blindly."""
        present, labels = np.unique(labels, return_inverse=True)
        learned = [Words.learn(values, len(present)) for _, values in texts.items()]
        sparse = hstack([own for _, own in learned], format="csr")
        marks = csr_matrix((np.ones(len(labels), np.float32), labels, np.arange(len(labels) + 1)))
        totals, scores = (sparse.T @ marks).toarray(), np.empty(marks.shape, np.float32)
        for part in np.unique(parts):
            inside = sparse[parts == part]
            scores[parts == part] = inside @ _evidence(totals - (inside.T @ marks[parts == part]).toarray())
        mean = scores.mean(axis=0)
        axes = np.eye(len(mean)) if len(mean) <= MOST_SCORES else principal_axes(scores - mean, MOST_SCORES)
        axes = (axes / (((scores - mean) @ axes).std() or 1)).astype(np.float32)
        text = cls([words for words, _ in learned], _evidence(totals) @ axes, -mean @ axes)
        return text, ((scores - mean) @ axes, sparse)

    @property
    def width(self) -> int:
        return len(self.offsets)

    def apply(self, features: pd.DataFrame) -> Columns:
        sparse = hstack([words.apply(features) for words in self.words], format="csr")
        return sparse @ self.weights + self.offsets, sparse


@dataclass(frozen=True)
class Meaning:
    """A text's embedding. The summary is its leading axes."""

    column: str
    embedding: Embedding
    mean: np.ndarray
    axes: np.ndarray

    @classmethod
    def learn(cls, values: pd.Series, model: str) -> tuple["Meaning", Columns]:
        embedding = Embedding.named(model)
        vectors = embedding.apply(values)
        mean = vectors.mean(axis=0)
        axes = principal_axes(vectors - mean, MEANING_AXES)
        meaning = cls(str(values.name), embedding, mean, axes / (((vectors - mean) @ axes).std() or 1))
        return meaning, meaning.apply(values.to_frame())

    @property
    def width(self) -> int:
        return self.axes.shape[1]

    def apply(self, features: pd.DataFrame) -> Columns:
        centred = self.embedding.apply(features[self.column]) - self.mean
        return centred @ self.axes, csr_matrix(centred)


def _evidence(totals: np.ndarray) -> np.ndarray:
    """Each term's log ratio for each class. Smoothing towards the term's overall share is fair to small classes."""
    totals = np.maximum(totals, 0)
    by_term, by_class = totals.sum(axis=1, keepdims=True), totals.sum(axis=0)
    ratios = np.log((totals + SMOOTHING) / (by_term * by_class / max(by_class.sum(), 1e-9) + SMOOTHING))
    return (ratios - ratios.mean(axis=1, keepdims=True)).astype(np.float32)
