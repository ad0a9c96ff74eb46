"""All of a table's columns, as one dense float32 matrix and, where it has text or many-valued codes, a sparse one."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pandas as pd
from scipy.sparse import hstack

from evenhand.table.encoding.categories import Codes
from evenhand.table.encoding.layout import Columns, Encoded, Layout
from evenhand.table.encoding.many_valued import Levels, many_valued
from evenhand.table.encoding.quantities import Quantities
from evenhand.table.encoding.text import Meaning, Text
from evenhand.table.encoding.words import has_words

CROSS_FITTING_PARTS = 10


class Part(Protocol):
    """Some of the table's columns, encoded."""

    @property
    def width(self) -> int: ...

    def apply(self, features: pd.DataFrame) -> Columns: ...


@dataclass(frozen=True)
class Encoder:
    quantities: Quantities
    texts: list[Part]
    levels: list[Part]
    codes: dict[str, Codes]

    @classmethod
    def learn(
        cls,
        features: pd.DataFrame,
        kinds: Mapping[str, str],
        labels: np.ndarray,
        groups: np.ndarray,
        embedding: str | None = None,
    ) -> tuple["Encoder", Encoded]:
        """Also the training rows as encoded. What is made from labels comes, for each row, from other groups' rows."""
        measured = {name: kind for name, kind in kinds.items() if kind in ("number", "date")}
        codes = {name: Codes.learn(features[name], labels) for name, kind in kinds.items() if kind == "category"}
        parts, columns = _parts(groups), many_valued(features, kinds, labels, groups)
        levels = [Levels.learn(names, features, labels, parts) for names in columns]
        worded = [
            name for name, kind in kinds.items() if kind == "text" or ([name] in columns and has_words(features[name]))
        ]
        texts: list[tuple[Part, Columns]] = [Text.learn(features[worded], labels, parts)] if worded else []
        texts += [Meaning.learn(features[name], embedding) for name in worded if embedding and kinds[name] == "text"]
        encoder = cls(
            Quantities.learn(features, measured), [part for part, _ in texts], [part for part, _ in levels], codes
        )
        return encoder, encoder._joined(features, [own for _, own in texts], [own for _, own in levels])

    def transform(self, features: pd.DataFrame) -> Encoded:
        texts, levels = ([part.apply(features) for part in parts] for parts in (self.texts, self.levels))
        return self._joined(features, texts, levels)

    def transform_row(self, values: Mapping[str, Any]) -> Encoded:
        """One row of floats, timestamps and strings. A frame would cost more than all the arithmetic."""
        texts, levels = ([part.apply(_Row(values)) for part in parts] for parts in (self.texts, self.levels))
        scaled, gaps = self.quantities.of_row(values)
        codes = np.array([[codes.code(values[name] or "") for name, codes in self.codes.items()]])
        return Encoded(*_side_by_side([(scaled, None), *texts, (gaps, None), *levels], [codes]))

    @property
    def layout(self) -> Layout:
        quantities = len(self.quantities.scale.median)
        texts, levels = (sum(part.width for part in parts) for parts in (self.texts, self.levels))
        after_gaps = quantities + texts + len(self.quantities.with_gaps)
        summaries = (*range(quantities, quantities + texts), *range(after_gaps, after_gaps + levels))
        return Layout(quantities + texts, [int(codes.codes.max()) + 1 for codes in self.codes.values()], summaries)

    def _joined(self, features: pd.DataFrame, texts: list[Columns], levels: list[Columns]) -> Encoded:
        codes = [codes.apply(features[name])[:, None] for name, codes in self.codes.items()]
        scaled, gaps = self.quantities.scaled(features), self.quantities.gaps(features)
        return Encoded(*_side_by_side([(scaled, None), *texts, (gaps, None), *levels], codes), features)


@dataclass(frozen=True)
class _Row:
    """Stands for a frame of one row, and makes only the columns that are asked for."""

    values: Mapping[str, Any]

    def __getitem__(self, name: str) -> pd.Series:
        return pd.Series([self.values[name]], dtype=float if isinstance(self.values[name], float) else "str")


def _side_by_side(parts: list[Columns], codes: list[np.ndarray]) -> Columns:
    blocks = [*(dense for dense, _ in parts), *codes]
    blocks = [block for block in blocks if block.shape[1]] or [np.zeros((len(blocks[0]), 1))]
    sparse = [own for _, own in parts if own is not None and own.shape[1]]
    matrix = blocks[0].astype(np.float32, copy=False) if len(blocks) == 1 else np.hstack(blocks, dtype=np.float32)
    return matrix, hstack(sparse, format="csr") if sparse else None


def _parts(groups: np.ndarray) -> np.ndarray:
    """Whole groups, dealt at random into parts."""
    distinct, found = np.unique(groups, return_inverse=True)
    units = found if len(distinct) > 1 else np.arange(len(groups))
    return np.random.default_rng(0).permutation(units.max() + 1)[units] % CROSS_FITTING_PARTS
