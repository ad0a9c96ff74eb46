"""Text as sparse counts of words, pairs of words and pieces of words. None of it needs to know the language."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_matrix, hstack

from evenhand.table.encoding.categories import as_levels
from evenhand.table.encoding.keys import pair_keys, places_among, text_keys

SHORT_TEXT = 200  # characters, on average; in longer texts, pieces of words cost much and add little
FREE_ANSWERS = 0.15  # with this share of the rows unlike any other, a column was typed, and has misspellings
PIECE_LENGTHS = (2, 3, 4)
FEWEST_ROWS = (2, 3)  # that hold a word, and a piece, for it to get a column
MOST_TERMS = 50_000
MOST_WEIGHTS = 4_000_000  # terms times classes: what a linear learner must hold and update

Terms = tuple[csr_matrix, np.ndarray]  # each row's count of each term, and the terms' keys


@dataclass(frozen=True)
class Vocabulary:
    keys: np.ndarray  # sorted
    rarity: np.ndarray

    @classmethod
    def learn(cls, terms: Terms, fewest: int, most: int) -> "Vocabulary":
        counts, keys = terms
        rows = np.bincount(counts.indices, minlength=len(keys))
        commonest = np.lexsort((keys, -rows))[:most]
        kept = commonest[rows[commonest] >= fewest]
        kept = kept[np.argsort(keys[kept])]
        return cls(keys[kept], (1 + np.log((1 + counts.shape[0]) / (1 + rows[kept]))).astype(np.float32))

    def apply(self, terms: Terms) -> csr_matrix:
        """TF-IDF, with counts on a log scale and rows of length one."""
        counts, keys = terms
        found = counts.tocoo()
        places = places_among(self.keys, keys)[found.col]
        known = places >= 0
        rows, columns = found.row[known], places[known]
        weights = (1 + np.log(found.data[known])) * self.rarity[columns]
        weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
        return csr_matrix((weights, (rows, columns)), (counts.shape[0], len(self.keys)), np.float32)


@dataclass(frozen=True)
class Words:
    column: str
    vocabularies: list[Vocabulary]  # of words and their pairs; then, for short texts, of pieces

    @classmethod
    def learn(cls, values: pd.Series, classes: int) -> tuple["Words", csr_matrix]:
        with_pieces = _is_free(values) and as_levels(values).str.len().mean() <= SHORT_TEXT
        terms, most = list(_terms(values, with_pieces)), min(MOST_TERMS, MOST_WEIGHTS // classes)
        vocabularies = [Vocabulary.learn(own, fewest, most) for own, fewest in zip(terms, FEWEST_ROWS, strict=False)]
        words = cls(str(values.name), vocabularies)
        return words, words._weigh(terms)

    def apply(self, features: pd.DataFrame) -> csr_matrix:
        found, distinct = pd.factorize(as_levels(features[self.column]))
        return self._weigh(list(_terms(pd.Series(distinct), len(self.vocabularies) > 1)))[found]

    def _weigh(self, terms: list[Terms]) -> csr_matrix:
        return hstack([known.apply(own) for known, own in zip(self.vocabularies, terms, strict=True)], format="csr")


def has_words(category: pd.Series) -> bool:
    """Whether a category's levels have parts that tell more than the levels do, as breeds and job titles have."""
    return category.dtype.kind != "f" and (_is_free(category) or as_levels(category).str.contains(" ").mean() > 0.5)


def _is_free(values: pd.Series) -> bool:
    return bool((values.value_counts() == 1).sum() > FREE_ANSWERS * len(values))


def _terms(values: pd.Series, with_pieces: bool) -> Iterator[Terms]:
    """Only the distinct words pass through Python, which makes this many times quicker than a loop over the rows."""
    split = pc.utf8_split_whitespace(pc.utf8_lower(pa.array(as_levels(values).tolist(), pa.large_string())))
    row, written = pc.list_parent_indices(split).to_numpy(), pc.list_flatten(split).dictionary_encode()
    found, spellings = written.indices.to_numpy(), written.dictionary
    bare = pc.replace_substring_regex(spellings, r"^[\pP]+|[\pP]+$", "")
    is_word = (np.array(pc.binary_length(bare)) > 0)[found]
    words, word_row = text_keys(bare.to_pylist())[found[is_word]], row[is_word]
    follows = word_row[1:] == word_row[:-1]
    pairs = pair_keys(words[:-1], words[1:])[follows]
    yield _counted(np.append(word_row, word_row[1:][follows]), np.append(words, pairs), len(values))
    if with_pieces:
        pieces = [_pieces(spelling) for spelling in spellings.to_pylist()]
        owner = np.repeat(np.arange(len(pieces)), [len(own) for own in pieces])
        by_spelling, keys = _counted(owner, text_keys(piece for own in pieces for piece in own), len(pieces))
        yield csr_matrix((np.ones(len(row), np.float32), (row, found)), (len(values), len(pieces))) @ by_spelling, keys


def _pieces(word: str) -> list[str]:
    padded = f" {word} " if word else ""
    return [padded[start : start + length] for length in PIECE_LENGTHS for start in range(len(padded) - length + 1)]


def _counted(row: np.ndarray, keys: np.ndarray, rows: int) -> Terms:
    column, distinct = pd.factorize(keys)
    return csr_matrix((np.ones(len(row), np.float32), (row, column)), (rows, len(distinct))), distinct
