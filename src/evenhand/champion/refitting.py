"""Build the champion from its recipe."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from evenhand.champion.agreement import departures
from evenhand.champion.contest import Contest
from evenhand.champion.model import Champion, Member
from evenhand.comparing.grid import Cell
from evenhand.comparing.resampling import encode_rows
from evenhand.comparing.selection import Recipe
from evenhand.deciding.blend import Blend
from evenhand.deciding.calibration import Calibration, evidence
from evenhand.learning.estimators import build
from evenhand.learning.fitting import Fitted, fit
from evenhand.learning.learners.forest import Forest
from evenhand.learning.remedies import apply_remedy
from evenhand.learning.rows import Rows, Sample
from evenhand.learning.sizing import sized
from evenhand.learning.voting import Vote
from evenhand.settings import ModelSpec
from evenhand.stage_settings import ResampleStage
from evenhand.table.encoding import Encoder
from evenhand.table.table import Table

ANCHOR_ROWS = 50_000
MOST_REFITS, REFITTED_ROWS = 5, 10_000  # unless `refits` is set: of one member, and in all of its fits together
PROBED_ROWS = 200
CHECKED_ROWS = 2000

Refit = tuple[Member, Calibration]
Built = tuple[Champion, list[Cell]]  # with the cells that had to be fitted on no more rows than a fold's


def fit_portable(spec: ModelSpec, rows: Rows, sample: Sample, seed: int) -> Fitted:
    """A fit that loads on any platform."""
    fitted = fit(spec, rows, sample, seed)
    return replace(fitted, estimator=fitted.estimator.portable()) if isinstance(fitted.estimator, Forest) else fitted


@dataclass(frozen=True)
class Training:
    """Some of the table's rows, encoded."""

    positions: np.ndarray
    encoder: Encoder
    rows: Rows
    samples: dict[tuple[str, int], Sample] = field(default_factory=dict)  # by remedy and seed

    def part(self, size: int, seed: int) -> "Training":
        """So many of them, drawn in the same class shares."""
        shuffled = np.random.default_rng(seed).permutation(len(self.positions))
        by_class = shuffled[np.argsort(self.rows.labels[shuffled], kind="stable")]
        kept = np.sort(by_class[np.linspace(0, len(by_class) - 1, size).astype(int)])
        return Training(self.positions[kept], self.encoder, self.rows.take(kept))


@dataclass(frozen=True)
class Builder:
    """Builds a recipe from any rows of the table."""

    recipe: Recipe
    contest: Contest
    specs: dict[str, ModelSpec]
    resample: ResampleStage
    table: Table
    refits: int | None
    fold_rows: int  # the most that a fold learned from

    def build(self, positions: np.ndarray) -> Built:
        recipe, training = self.recipe, Training(positions, *encode_rows(self.table, positions, self.resample))
        members, kinds, calibrations, weights, held_back = [], [], [], [], []
        for cell, calibration, weight in zip(
            recipe.cells, recipe.blend.calibrations, recipe.blend.weights, strict=True
        ):
            refits = list(self._refits(cell, calibration, training))
            if stand_ins := self._stand_ins(cell, calibration, training, refits):
                refits = stand_ins
                held_back.append(cell)
            for member, own in refits:
                members.append(member)
                kinds.append(cell.kind)
                calibrations.append(own)
                weights.append(weight / len(refits))
        blend = Blend(kinds, calibrations, weights)
        return Champion(recipe.name, self.table.classes, training.encoder, members, blend, recipe.rule), held_back

    @property
    def _seeds(self) -> list[int]:
        """Luck in a fit matters most on small tables, where more fits are also cheap. A simple model stays one fit."""
        affordable = min(max(REFITTED_ROWS // len(self.table.labels), 1), MOST_REFITS)
        count = (self.refits or affordable) if self.contest.blending else 1
        return [(self.resample.seed + step) % 2**31 for step in range(count)]

    def _refits(self, cell: Cell, calibration: Calibration, training: Training) -> Iterator[Refit]:
        """A fit for each seed, or only one if the seed turns out to make no difference."""
        probe, last = training.rows.probe(PROBED_ROWS), np.empty(0)
        for seed in self._seeds:
            member, anchored = self._fit(cell, calibration, training, seed)
            scores = member.scores(probe)
            if np.array_equal(scores, last):
                return
            last = scores
            yield member, anchored

    def _fit(self, cell: Cell, calibration: Calibration, training: Training, seed: int) -> Refit:
        if (cell.sample, seed) not in training.samples:
            training.samples[cell.sample, seed] = apply_remedy(self.resample.remedy[cell.sample], training.rows, seed)
        sample, learner = training.samples[cell.sample, seed], build(self.specs[cell.model], seed=0)
        specs = [sized(self.specs[model], cell.training_rows) for model in cell.members]
        fits = [fit_portable(spec, training.rows, sample, seed) for spec in specs]
        member = Member(fits, learner if isinstance(learner, Vote) else None)
        unused = training.positions[sample.copies[: len(training.positions)] == 0]
        return member, self._anchored(calibration, cell, member, training.encoder, unused)

    def _anchored(
        self, calibration: Calibration, cell: Cell, member: Member, encoder: Encoder, unused: np.ndarray
    ) -> Calibration:
        """Each undersample leaves the probabilities at a level of its own. The rows that it left out show which."""
        held_out = self.contest.held_out
        shared = np.flatnonzero(np.isin(held_out.positions, unused))
        if len(shared) < len(held_out.positions) / 2:
            return calibration
        shared = shared[:: 1 + len(shared) // ANCHOR_ROWS]
        new = self._evidence(cell, [member], encoder, shared)[0]
        return calibration.carried_over(self._stored_evidence(cell, shared), new)

    def _stand_ins(self, cell: Cell, calibration: Calibration, training: Training, refits: list[Refit]) -> list[Refit]:
        """Fits of a fold's size, if more rows made the learner or the remedy another one than was calibrated.

        The refits have seen the rows on which they are checked, so a gap from the folds' scores may be only that. A
        witness of a fold's size that has seen them too then settles it.
        """
        held_out, (first, *others) = self.contest.held_out, self._seeds
        if len(training.positions) <= self.fold_rows:
            return []
        part = training.part(self.fold_rows, first)
        checked = held_out.basis(np.flatnonzero(np.isin(held_out.positions, part.positions))).thinned(CHECKED_ROWS)

        def probabilities(fits: list[Refit]) -> np.ndarray:
            found = self._evidence(cell, [member for member, _ in fits], training.encoder, checked.rows)
            return np.mean([own.apply(logits) for (_, own), logits in zip(fits, found, strict=True)], axis=0)

        new, counts = probabilities(refits), part.rows.counts
        doubted = departures(new, calibration.apply(self._stored_evidence(cell, checked.rows)), checked, counts)
        if not doubted.any():
            return []
        witness = self._fit(cell, calibration, part, first)
        if not (doubted & departures(new, probabilities([witness]), checked, counts)).any():
            return []
        return [witness, *(self._fit(cell, calibration, training.part(self.fold_rows, seed), seed) for seed in others)]

    def _evidence(self, cell: Cell, members: list[Member], encoder: Encoder, rows: np.ndarray) -> list[np.ndarray]:
        """Each member's, for these held-out rows."""
        encoded = encoder.transform(self.table.features.iloc[self.contest.held_out.positions[rows]])
        return [evidence(member.scores(encoded), cell.kind) for member in members]

    def _stored_evidence(self, cell: Cell, rows: np.ndarray) -> np.ndarray:
        scores = next(entry.scores for entry in self.contest.candidates if entry.cell.name == cell.name)
        return evidence(scores[rows], cell.kind)
