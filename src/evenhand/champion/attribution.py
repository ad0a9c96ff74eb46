"""How much each column, and each word, counts towards the class that a row was given.

The champion is only ever asked for probabilities, so this holds for any learner, blend and encoding.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evenhand.champion.background import made_up_rows
from evenhand.champion.model import Champion
from evenhand.champion.profile import ColumnSummary
from evenhand.table.words import WORD

STEPS, STEP_CELLS = 300, 250_000  # the most predictions that one row's reasons may cost, and the most cells in them
FEWEST_WALKS, MOST_WALKS = 4, 16
BATCH_STEPS, BATCH_CELLS = 30_000, 16_000_000
MADE_UP_ROWS = 1000
MOST_WORDS, TRIED_WORDS = 200, 6
FLOOR = 1e-3  # so that a move from one in a million to one in a thousand does not pass for a reason


@dataclass(frozen=True)
class Attribution:
    """Sampled Shapley values of the log-odds (Štrumbelj and Kononenko, 2014).

    A walk starts from a made-up row and takes on the real row's values one by one. A column's credit is the mean of
    what its steps gain. The walks start from rows that get another class: most rows are of the commonest class, and
    against them nothing in another such row would stand out.
    """

    champion: Champion
    columns: list[str]  # that can be reasons; on a wide table, those that sway the champion most
    made_up: pd.DataFrame
    starts: np.ndarray  # for each class, a made-up row for each walk
    orders: np.ndarray  # for each walk, the order of `columns` and then of all the others, which take one step together

    @classmethod
    def of(cls, champion: Champion, summaries: Mapping[str, ColumnSummary]) -> "Attribution":
        steps = int(np.clip(STEP_CELLS // len(summaries), STEPS // 4, STEPS))
        columns = sorted(summaries, key=lambda name: -summaries[name].sway)[: steps // FEWEST_WALKS]
        pairs = min(steps // len(columns), MOST_WALKS) // 2
        # Each order is also walked backwards, which cancels most of its luck.
        orders = np.random.default_rng(0).permuted(np.tile(np.arange(len(columns) + 1), (pairs, 1)), axis=1)
        made_up = made_up_rows(summaries, MADE_UP_ROWS)
        chances = champion.probabilities(made_up)
        given = champion.decide(chances)
        starts = [_unlike(own, given != label, 2 * pairs) for label, own in enumerate(chances.T)]
        return cls(champion, columns, made_up, np.array(starts), np.vstack([orders, orders[:, ::-1]]))

    @property
    def batch_rows(self) -> int:
        return max(min(BATCH_STEPS, BATCH_CELLS // self.made_up.shape[1]) // self.orders.size, 1)

    def of_columns(self, rows: pd.DataFrame, labels: np.ndarray) -> np.ndarray:
        """For each row, each of `columns`' credit for its label."""
        both = pd.concat([rows, self.made_up], ignore_index=True)
        starts, places = len(rows) + self.starts[labels], np.argsort(self.orders)
        codes = np.column_stack([pd.factorize(both[name])[0] for name in self.columns])
        codes = np.column_stack([codes, np.arange(len(both)) * (len(self.columns) < both.shape[1])])
        differs = codes[: len(rows), self.orders] != codes[starts[:, :, None], self.orders]
        # By row, walk and step. A step that changes no value need not be predicted.
        needed = np.pad(differs, [(0, 0), (0, 0), (1, 0)], constant_values=True)
        row, walk, step = np.nonzero(needed)
        *own, others = np.where(step > places[walk].T, row, starts[row, walk])
        sources = dict(zip(self.columns, own, strict=True))
        mixed = pd.DataFrame({name: values.array.take(sources.get(name, others)) for name, values in both.items()})
        odds = self._log_odds(mixed, labels[row])[needed.cumsum().reshape(needed.shape) - 1]
        return np.take_along_axis(np.diff(odds), places[None], axis=2).mean(axis=1)[:, :-1]

    def of_words(self, rows: pd.DataFrame, labels: np.ndarray, column: str) -> list[dict[str, float]]:
        """For each row, its leading words' credit: the mean of what one gains alone and what is lost without it."""
        texts = rows[column].fillna("").tolist()
        words = [list(dict.fromkeys(WORD.findall(text.lower())))[:MOST_WORDS] for text in texts]
        alone = self._gains(rows, labels, column, [["", *own] for own in words])
        leading = [np.argsort(-gains, kind="stable")[:TRIED_WORDS] for gains in alone]
        cuts = [
            [text, *(_without(own[at], text) for at in places)]
            for text, own, places in zip(texts, words, leading, strict=True)
        ]
        without = self._gains(rows, labels, column, cuts)
        return [
            {own[at]: (gains[at] - loss) / 2 for at, loss in zip(places, losses, strict=True)}
            for own, places, gains, losses in zip(words, leading, alone, without, strict=True)
        ]

    def _gains(self, rows: pd.DataFrame, labels: np.ndarray, column: str, texts: list[list[str]]) -> list[np.ndarray]:
        """For each row, what each of its later texts gains over its first."""
        counts = [len(own) for own in texts]
        row = np.repeat(np.arange(len(rows)), counts)
        changed = rows.take(row).reset_index(drop=True)
        changed[column] = pd.array([text for own in texts for text in own], dtype="str")
        return [own[1:] - own[0] for own in np.split(self._log_odds(changed, labels[row]), np.cumsum(counts)[:-1])]

    def _log_odds(self, rows: pd.DataFrame, labels: np.ndarray) -> np.ndarray:
        chances = self.champion.probabilities(rows)[np.arange(len(rows)), labels]
        return np.log((chances + FLOOR) / (1 - chances + FLOOR))


def _unlike(chances: np.ndarray, otherwise: np.ndarray, count: int) -> np.ndarray:
    """Rows spread evenly over those given another class. If those are too few, the rows with the least chances."""
    ranked = np.lexsort((chances, ~otherwise))[: max(otherwise.sum(), count)]
    return ranked[(np.arange(0.5, count) * len(ranked) / count).astype(int)]


def _without(word: str, text: str) -> str:
    return WORD.sub(lambda found: "" if found[0].lower() == word else found[0], text)
