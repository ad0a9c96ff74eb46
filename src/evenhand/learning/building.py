"""Build the champion from its recipe, with one fit for each member."""

from dataclasses import dataclass, replace

import numpy as np

from evenhand.data.encoding import Encoder
from evenhand.data.table import Table
from evenhand.learning.calibration import Calibration, evidence
from evenhand.learning.cells import Cell
from evenhand.learning.champion import Champion, Member
from evenhand.learning.choice import Recipe
from evenhand.learning.estimators import build
from evenhand.learning.fitting import Fitted, fit
from evenhand.learning.learners.forest import Forest
from evenhand.learning.preparation import encode_rows
from evenhand.learning.remedies import apply_remedy
from evenhand.learning.rows import Rows, Sample
from evenhand.learning.verdict import Contest
from evenhand.learning.voting import Vote
from evenhand.scoring.costs import cost_matrix
from evenhand.settings import ModelSpec, ResampleStage

ANCHOR_ROWS = 50_000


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

    def build(self, positions: np.ndarray) -> Champion:
        recipe, seed = self.recipe, self.resample.seed
        encoder, rows = encode_rows(self.table, positions, cost_matrix(self.resample.costs, self.table.classes), seed)
        remedies = {cell.sample for cell in recipe.cells}
        samples = {name: apply_remedy(self.resample.remedy[name], rows, seed) for name in remedies}
        members, calibrations = [], []
        for cell, calibration in zip(recipe.cells, recipe.blend.calibrations, strict=True):
            sample, learner = samples[cell.sample], build(self.specs[cell.model], seed)
            fits = [fit_portable(self.specs[model], rows, sample, seed) for model in cell.members]
            members.append(Member(fits, learner if isinstance(learner, Vote) else None))
            unused = positions[sample.copies[: len(positions)] == 0]
            calibrations.append(self._anchored(calibration, cell, members[-1], encoder, unused))
        blend = replace(recipe.blend, calibrations=calibrations)
        return Champion(recipe.name, self.table.classes, encoder, members, blend, recipe.rule)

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
