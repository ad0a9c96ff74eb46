"""Samplers as remedies. Each runs as published, unless a class is too small for it or the table too large."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from imblearn import over_sampling as over
from imblearn import under_sampling as under
from imblearn.over_sampling.base import BaseOverSampler
from imblearn.under_sampling.base import BaseUnderSampler

from evenhand.learning.resampler import SYNTHETIC, Pool, changed, numbered, reads_codes, resample_once
from evenhand.learning.rows import Rows, Sample, spread_copies, thin
from evenhand.learning.smote_forms import for_columns

MOST_SYNTHETIC_VALUES = 50_000_000  # 200 MB a fold
MOST_ROWS = 50_000  # that one call of a sampler sees, as neighbour searches are quadratic
MOST_ROWS_OF = {
    (over.RandomOverSampler, under.RandomUnderSampler): np.iinfo(np.int32).max,
    (over.SMOTEN, over.SVMSMOTE, over.KMeansSMOTE, under.ClusterCentroids): 10_000,
    (under.CondensedNearestNeighbour,): 5_000,
}
WITHIN_CLASS = (over.SMOTE, over.SMOTENC)  # these look only inside the classes that they grow
TINY = 5  # a class with no more rows than this lacks the neighbours that samplers ask for
CAPPED = "Synthetic rows were capped to bound memory, and are repeated instead."
REFUSALS = (ValueError, RuntimeError)  # how samplers say that the rows do not suit them


def resample(
    rows: Rows, samplers: list[Any], seed: int, max_rows: int | None = None, distinct_per_row: int | None = None
) -> Sample:
    """Apply the samplers in turn."""
    rows = replace(rows, classes=rows.classes or tuple(map(str, range(len(rows.costs)))))
    guard, pool = _Guard(rows, seed, max_rows, distinct_per_row), Pool.of(rows.matrix, rows.labels)
    for sampler in samplers if np.count_nonzero(rows.counts) > 1 else []:
        pool = guard.apply(sampler, pool)
    real, made = ~pool.synthetic, pool.take(pool.synthetic)
    copies = np.concatenate([np.bincount(pool.origin[real], pool.copies[real], len(rows.labels)), made.copies])
    return Sample(copies.astype(np.int32), np.ones(len(rows.costs)), made.matrix, made.labels, tuple(guard.notes))


@dataclass
class _Guard:
    rows: Rows
    seed: int
    max_rows: int | None
    distinct_per_row: int | None
    notes: list[str] = field(default_factory=list)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def apply(self, given: Any, pool: Pool) -> Pool:
        sampler = for_columns(given, self.rows)
        if type(sampler) is not type(given):
            self.note(f"{_name(sampler)} ran, as the form of SMOTE for this table's kinds of column.")
        if getattr(given, "categorical_features", "auto") != "auto" and type(given) is over.SMOTENC:
            self.note("The table's own categories took the place of categorical_features; data.categorical sets them.")
        most = self.max_rows or next((n for kinds, n in MOST_ROWS_OF.items() if isinstance(sampler, kinds)), MOST_ROWS)
        out = (self._grow if isinstance(sampler, BaseOverSampler) else self._in_blocks)(sampler, pool, most)
        if self.rows.layout.levels and not reads_codes(sampler) and out.synthetic.sum() > pool.synthetic.sum():
            self.note(f"{_name(sampler)} has no form for categories: each new row took its nearest levels.")
        if (emptied := ~np.isin(pool.labels, out.labels)).any():
            self.note(f"{_name(sampler)} would have removed a whole class, which was kept instead.")
            out = Pool.joined([out, pool.take(emptied)])
        return self._within_memory(out)

    def _within_memory(self, pool: Pool) -> Pool:
        """For a sampler that does not say beforehand how many rows it will make."""
        if pool.synthetic.sum() <= self._room:
            return pool
        self.note(CAPPED)
        made = pool.take(pool.synthetic)
        totals = dict(enumerate(np.bincount(made.labels, made.copies).astype(int).tolist()))
        fewer = made.take(thin(made.labels, self._room, self.seed)[0])
        return Pool.joined([pool.take(~pool.synthetic), self._repeated(fewer, totals)])

    @property
    def _room(self) -> int:
        """For synthetic rows."""
        return max(MOST_SYNTHETIC_VALUES // self.rows.layout.onehot(self.rows.matrix[:1]).size, len(self.rows.costs))

    def _plan(self, sampler: Any, pool: Pool) -> dict[int, int]:
        """By class, the rows that an oversampler is to add or an undersampler to leave."""
        sampler, labels, present = numbered(sampler, pool.labels, self.rows.classes)
        if isinstance(asked := sampler.sampling_strategy, dict):
            # A count is written once, but a class has more rows in the final fit than in a fold.
            sizes, nearest = np.bincount(labels), max if isinstance(sampler, BaseOverSampler) else min
            sampler.sampling_strategy = {number: nearest(count, sizes[number]) for number, count in asked.items()}
            if sampler.sampling_strategy != asked:
                self.note("A class that was already beyond its count in sampling_strategy was left as it was.")
        planned = sampler.fit(np.zeros((len(labels), 1)), labels).sampling_strategy_
        return {int(present[number]): int(count) for number, count in planned.items()}

    def _aiming(self, sampler: Any, counts: dict[int, int]) -> Any:
        return changed(sampler, sampling_strategy={self.rows.classes[label]: n for label, n in counts.items()})

    def _grow(self, sampler: Any, pool: Pool, most: int) -> Pool:
        wanted = self._plan(sampler, pool)
        asked = self._affordable(wanted, np.bincount(pool.labels))
        if asked == wanted and len(pool) <= most:
            return self._oversample(sampler, pool, wanted)
        kept, stands_for = thin(pool.labels, most, self.seed)
        cut = set(pool.labels[kept][stands_for > 1].tolist())
        if type(sampler) in WITHIN_CLASS:
            cut &= {label for label, count in wanted.items() if count}
        if cut:
            self.note(f"{_name(sampler)} built on a sample of {most:,} rows that keeps every rare row.")
        made = _added(self._oversample(sampler, Pool.of(pool.matrix[kept], pool.labels[kept]), asked))
        owed = {label: count for label, count in wanted.items() if asked[label] < count}
        return Pool.joined([pool, self._repeated(made, owed)])

    def _affordable(self, wanted: dict[int, int], sizes: np.ndarray) -> dict[int, int]:
        asked = wanted
        if self.distinct_per_row:
            most = max(int(sizes.sum()) // (2 * int(np.count_nonzero(sizes))), 200)
            asked = {label: min(n, self.distinct_per_row * int(sizes[label]), most) for label, n in wanted.items()}
            if asked != wanted:
                self.note(f"At most {self.distinct_per_row} different rows were made for each real one, then repeated.")
        if (total := sum(asked.values())) > self._room:
            self.note(CAPPED)
            asked = {label: count and max(count * self._room // total, 1) for label, count in asked.items()}
        return asked

    def _repeated(self, made: Pool, totals: dict[int, int]) -> Pool:
        random, copies = np.random.default_rng(self.seed), made.copies.copy()
        for label, total in totals.items():
            if size := int((made.labels == label).sum()):
                copies[made.labels == label] = spread_copies(size, max(total, size), random)
        return replace(made, copies=copies)

    def _oversample(self, sampler: Any, pool: Pool, wanted: dict[int, int]) -> Pool:
        sizes, growing = np.bincount(pool.labels), [label for label, count in wanted.items() if count]
        try:
            aiming = self._aiming(sampler, {label: int(sizes[label]) + count for label, count in wanted.items()})
            out = resample_once(aiming, pool, self.rows)
        except REFUSALS:
            out = Pool.joined([pool, *(self._one_class(sampler, pool, label, wanted[label]) for label in growing)])
        grown = np.bincount(out.labels, minlength=len(sizes)) != sizes
        for label in growing:
            if not grown[label]:
                self.note(
                    f"{_name(sampler)} found no rows of {self.rows.classes[label]!r} to build on, and added none."
                )
        return out

    def _one_class(self, sampler: Any, pool: Pool, label: int, count: int) -> Pool:
        """The new rows of one class, so that a class that the sampler cannot serve does not hold back the others."""
        members = np.flatnonzero(pool.labels == label)
        if len(members) == 1:
            self.note("A class with one training row was repeated, as it has no neighbour.")
            return pool.take(np.repeat(members, count))
        aiming = self._aiming(self._fewer_neighbours(sampler, len(members), len(pool)), {label: len(members) + count})
        if type(sampler) in WITHIN_CLASS:  # one outside row meets the demand for two classes
            pool = pool.take(np.append(members, np.argmax(pool.labels != label)))
        try:
            return _added(resample_once(aiming, Pool.of(pool.matrix, pool.labels), self.rows))
        except REFUSALS as error:
            # These three refuse a class with no hard rows, support vectors or clusters. A bad parameter is a TypeError.
            if isinstance(error, TypeError) or not isinstance(sampler, over.ADASYN | over.SVMSMOTE | over.KMeansSMOTE):
                raise
            return pool.take(np.arange(0))

    def _fewer_neighbours(self, sampler: Any, class_size: int, pool_size: int) -> Any:
        fewer = {}
        for name, size in {"k_neighbors": class_size, "n_neighbors": class_size, "m_neighbors": pool_size}.items():
            if isinstance(asked := getattr(sampler, name, None), int) and asked >= size > 1:
                fewer[name] = size - 1
                self.note(f"Fewer than {asked} neighbours were used for classes too small to have that many.")
        return changed(sampler, **fewer)

    def _in_blocks(self, sampler: Any, pool: Pool, most: int) -> Pool:
        """Each block holds an even share of every class, so the classes crowd each other as they do in the whole."""
        count = -(-len(pool) // most)
        if count > 1:
            self.note(f"{_name(sampler)} worked in random blocks of up to {most:,} rows.")
        plan = self._plan(sampler, pool) if isinstance(sampler, BaseUnderSampler) else None
        dealt = np.lexsort((np.random.default_rng(self.seed).random(len(pool)), pool.labels))
        parts = []
        for number in range(count):
            block, own = pool.take(np.sort(dealt[number::count])), sampler
            if plan is not None:
                sizes, whole = (np.bincount(part.labels, minlength=len(self.rows.costs)) for part in (block, pool))
                shares = {label: -(-n * int(sizes[label]) // int(whole[label])) for label, n in plan.items()}
                own = self._aiming(sampler, shares)
            parts.append(self._around_tiny_classes(own, block) if np.ptp(block.labels) else block)
        return Pool.joined(parts)

    def _around_tiny_classes(self, sampler: Any, pool: Pool) -> Pool:
        """As it is; failing that with fewer neighbours; failing that without the tiny classes."""
        sizes = np.bincount(pool.labels)[pool.labels]
        try:
            return resample_once(sampler, pool, self.rows)
        except REFUSALS:
            if sizes.min() > TINY:
                raise
        noted = list(self.notes)
        try:
            return resample_once(self._fewer_neighbours(sampler, int(sizes.min()), len(pool)), pool, self.rows)
        except REFUSALS:
            self.notes = noted
            if len(np.unique(pool.labels[sizes > TINY])) < 2:
                raise
        out = resample_once(sampler, pool.take(sizes > TINY), self.rows)
        self.note(f"{_name(sampler)} cannot work with classes of up to {TINY} training rows, which were left alone.")
        return Pool.joined([out, pool.take(sizes <= TINY)])


def _added(out: Pool) -> Pool:
    """The rows that an oversampler added to a pool in which each row had its own number."""
    added = out.take(out.synthetic | pd.Index(out.origin).duplicated())
    return replace(added, origin=np.full(len(added), SYNTHETIC))


def _name(sampler: Any) -> str:
    return type(sampler).__name__
