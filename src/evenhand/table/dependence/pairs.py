"""Whether rows that may belong together are more alike than rows that only just do not."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from evenhand.table.dependence.clues import Clue, points_of

LEAST_GAP = 0.02  # in macro-F1, between a random split and a cautious one
MOST_PAIRS = 20_000
PAIRS_FOR_FEATURES = 2_000


@dataclass(frozen=True)
class Pairs:
    """Each row has a partner, such as the same customer's next row, and a rival that is otherwise as good a match."""

    rows: np.ndarray
    partners: np.ndarray
    rivals: np.ndarray

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: np.ndarray | slice) -> "Pairs":
        return Pairs(self.rows[which], self.partners[which], self.rivals[which])

    def thinned(self, most: int = MOST_PAIRS) -> "Pairs":
        return self[np.arange(0, len(self), 1 + len(self) // most)]  # a slice would keep all the others in memory

    def within(self, visible: np.ndarray) -> "Pairs":
        return self[visible[self.rows] & visible[self.partners] & visible[self.rivals]]

    def across(self, groups: np.ndarray) -> "Pairs":
        """Rows that already stay together prove nothing about each other, and have one vote between them."""
        apart = self[groups[self.rows] != groups[self.partners]]
        return apart[np.sort(np.unique(groups[apart.rows], return_index=True)[1])]

    def resemblance(self, clues: list[Clue], but: Collection[str]) -> float:
        """The share of the other features' variance that a row has in common with its partner and not its rival.

        Categories and codes count as none of it, since they go together by nature, as a town does with its region.
        """
        few = self.thinned(PAIRS_FOR_FEATURES)
        features = [clue for clue in clues if clue.is_feature and clue.name not in but]
        measured = [clue for clue in features if clue.kind == "number"]
        if not measured or not len(few):
            return 0.0
        own, partners, rivals = (points_of(measured, rows) for rows in (few.rows, few.partners, few.rivals))
        closer = ((own - rivals) ** 2 - (own - partners) ** 2).mean(axis=0) / 2  # a number's points have variance 1
        looked_up = (own == partners).mean(axis=0) > 0.95  # as a product's price is, which says less
        return float(closer.clip(-1, 1) @ np.where(looked_up, 0.5, 1) / len(features))


@dataclass(frozen=True)
class Ranking:
    """Rows in order of their code, and at random within a code."""

    order: np.ndarray
    starts: np.ndarray  # for each place in `order`, where its code starts
    ends: np.ndarray

    @classmethod
    def of(cls, codes: np.ndarray, random: np.random.Generator) -> "Ranking":
        """Codes are less than the number of rows. Rows whose code is -1 are left out."""
        shuffled = random.permutation(np.flatnonzero(codes >= 0))
        # Sorting the code and the place as one number is several times quicker than a stable argsort.
        keys = codes[shuffled] * len(codes) + np.arange(len(shuffled))
        ranks, places = np.divmod(np.sort(keys), len(codes))
        bounds = np.append(np.flatnonzero(np.diff(ranks, prepend=-1)), len(ranks))
        return cls(shuffled[places], np.repeat(bounds[:-1], np.diff(bounds)), np.repeat(bounds[1:], np.diff(bounds)))

    def with_next_code(self) -> tuple[np.ndarray, np.ndarray]:
        """Places, and for each a place of the next code. None serves twice, so that no row has many votes."""
        places = np.flatnonzero(self.ends < len(self.order))
        following = self.ends[places] + places - self.starts[places]
        enough = following < self.ends[self.ends[places]]
        return places[enough], following[enough]


@dataclass(frozen=True)
class Suspect:
    """A way in which rows may depend on each other. It is drawn from the features alone, never from the labels."""

    claim: str  # a sentence without its full stop
    columns: tuple[str, ...]  # that show it
    codes: np.ndarray  # each row's entity, with -1 for none; or its moment
    pairs: Pairs
    least_agreement: float = 0.0  # of partners' labels beyond rivals', as a share of what chance leaves open
    least_gap: float = LEAST_GAP
    in_time: bool = False
    last_resort: bool = False  # an order of time, if one is found, keeps these rows together too
    is_calendar: bool = False  # a date that the table is surely a log of
    identifiers: tuple[str, ...] = ()  # features that only name the entity
    streams: np.ndarray | None = None  # of several things that are logged side by side
