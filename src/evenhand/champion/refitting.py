"""Build the champion from its recipe."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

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
from evenhand.scoring.costs import cost_matrix
from evenhand.settings import ModelSpec, ResampleStage
from evenhand.table.encoding import Encoder
from evenhand.table.table import Table

ANCHOR_ROWS = 50_000
MOST_REFITS, REFITTED_ROWS = 5, 10_000  # unless `refits` is set: of one member, and in all of its fits together
PROBED_ROWS = 200


def fit_portable(spec: ModelSpec, rows: Rows, sample: Sample, seed: int) -> Fitted:
    """A fit that loads on any platform."""
    fitted = fit(spec, rows, sample, seed)
    return replace(fitted, estimator=fitted.estimator.portable()) if isinstance(fitted.estimator, Forest) else fitted


@dataclass(frozen=True)
class Builder:
    """Builds a recipe from any rows of the table."""

    recipe: Recipe
    contest: Contest
    specs: dict[str, ModelSpec]
    resample: ResampleStage
    table: Table
    refits: int | None

    def build(self, positions: np.ndarray) -> Champion:
        recipe, costs = self.recipe, cost_matrix(self.resample.costs, self.table.classes)
        encoder, rows = encode_rows(self.table, positions, costs, self.resample.seed)
        sample_of = cache(lambda remedy, seed: apply_remedy(self.resample.remedy[remedy], rows, seed))
        members, kinds, calibrations, weights = [], [], [], []
        parts = zip(recipe.cells, recipe.blend.calibrations, recipe.blend.weights, strict=True)
        for cell, calibration, weight in parts:
            refits = list(self._fits(cell, rows, sample_of))
            for member, sample in refits:
                unused = positions[sample.copies[: len(positions)] == 0]
                members.append(member)
                kinds.append(cell.kind)
                calibrations.append(self._anchored(calibration, cell, member, encoder, unused))
                weights.append(weight / len(refits))
        blend = Blend(kinds, calibrations, weights)
        return Champion(recipe.name, self.table.classes, encoder, members, blend, recipe.rule)

    @property
    def _seeds(self) -> list[int]:
        """Luck in a fit matters most on small tables, where more fits are also cheap. A simple model stays one fit."""
        affordable = min(max(REFITTED_ROWS // len(self.table.labels), 1), MOST_REFITS)
        count = (self.refits or affordable) if self.contest.blending else 1
        return [(self.resample.seed + step) % 2**31 for step in range(count)]

    def _fits(self, cell: Cell, rows: Rows, sample_of: Callable[[str, int], Sample]) -> Iterator[tuple[Member, Sample]]:
        """A fit for each seed, or only one if the seed turns out to make no difference."""
        learner, last = build(self.specs[cell.model], seed=0), np.empty(0)
        # Made-up rows, as a tree grown in full gives its own rows the same answer under any seed.
        probe = np.random.default_rng(0).permuted(rows.matrix[:: 1 + len(rows.matrix) // PROBED_ROWS], axis=0)
        for seed in self._seeds:
            sample = sample_of(cell.sample, seed)
            specs = [sized(self.specs[model], cell.training_rows) for model in cell.members]
            fits = [fit_portable(spec, rows, sample, seed) for spec in specs]
            member = Member(fits, learner if isinstance(learner, Vote) else None)
            scores = member.scores(probe)
            if np.array_equal(scores, last):
                return
            last = scores
            yield member, sample

    def _anchored(
        self, calibration: Calibration, cell: Cell, member: Member, encoder: Encoder, unused: np.ndarray
    ) -> Calibration:
        """Each undersample leaves the probabilities at a level of its own. The rows that it left out show which."""
        held_out = self.contest.held_out
        shared = np.flatnonzero(np.isin(held_out.positions, unused))
        if len(shared) < len(held_out.positions) / 2:
            return calibration
        shared = shared[:: 1 + len(shared) // ANCHOR_ROWS]
        old = next(entry.scores[shared] for entry in self.contest.candidates if entry.cell.name == cell.name)
        new = member.scores(encoder.transform(self.table.features.iloc[held_out.positions[shared]]))
        return calibration.carried_over(evidence(old, cell.kind), evidence(new, cell.kind))
