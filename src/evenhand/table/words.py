"""The words of a text, as a reader would point at them."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

# Scripts without spaces are taken a character at a time. `\w` would cut Indic and Arabic words at each vowel mark.
_UNSPACED = r"\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"[^\s!-/:-@\[-`{{-\xbf\u060c\u0964\u2000-\u206f\u3000-\u303f\uff01-\uff0f\uff1a-\uff20{_UNSPACED}]"
WORD = re.compile(rf"[{_UNSPACED}]|{_LETTER}+(?:['\u2019]{_LETTER}+)*")


def word_sets(texts: pd.Series) -> list[set[str]]:
    return [set(WORD.findall(text.lower())) for text in texts.fillna("").tolist()]


def common_words(sets: Sequence[set[str]], least: int, most: int) -> list[str]:
    """The `most` commonest of the words that at least `least` texts hold."""
    counts = Counter(word for words in sets for word in words)
    return sorted((word for word in counts if counts[word] >= least), key=lambda word: (-counts[word], word))[:most]


def holding(sets: Sequence[set[str]], words: Sequence[str]) -> np.ndarray:
    """Whether each text, by row, holds each word, by column."""
    place = {word: at for at, word in enumerate(words)}
    held = np.zeros((len(sets), len(words)), dtype=bool)
    for row, own in enumerate(sets):
        held[row, [place[word] for word in own if word in place]] = True
    return held
