"""The choice of the champion's recipe, which can be made again on any of the held-out rows."""

from dataclasses import dataclass

import numpy as np

from evenhand.comparing.evaluation import Evaluation
from evenhand.comparing.grid import Grid
from evenhand.comparing.heldout import Basis, HeldOut
from evenhand.comparing.selection import Candidate, Recipe, choose
from evenhand.errors import UserError, suggest
from evenhand.scoring.objective import Objective
from evenhand.scoring.predictions import Predictions


@dataclass(frozen=True)
class Contest:
    candidates: list[Candidate]
    merits: dict[str, list[float]]  # by cell, on each of `bases`
    held_out: HeldOut
    objective: Objective
    blending: bool

    @classmethod
    def of(cls, grid: Grid, evaluation: Evaluation, objective: Objective, champion: str) -> "Contest":
        cells = {cell.name: cell for cell in grid.scored if cell.name in evaluation.merits}
        if champion not in ("auto", "single"):
            if champion not in cells:
                advice = suggest(champion, ["auto", "single", *cells])
                raise UserError(f"champion={champion} was not scored on every fold; see the leaderboard. {advice}")
            cells = {champion: cells[champion]}
        candidates = [Candidate(cell, grid.scores[cell.pair]) for cell in cells.values()]
        return cls(candidates, evaluation.merits, evaluation.held_out, objective, blending=champion == "auto")

    def bases(self) -> list[tuple[int, Basis]]:
        """Numbered: all held-out rows, which choose the champion; then each turn's, which show what that is worth."""
        return list(enumerate([self.held_out.everything(), *(basis for _, basis in self.held_out.turns())]))

    def choose(self, numbered: tuple[int, Basis]) -> Recipe:
        number, basis = numbered
        ranked = sorted(self.candidates, key=lambda candidate: -self.merits[candidate.cell.name][number])
        return choose(ranked, basis, self.objective, self.blending)

    def seen(self, recipe: Recipe) -> Predictions:
        """Its predictions for the rows that chose it."""
        return self._apply([(np.arange(len(self.held_out.truth)), recipe)])

    def unseen(self, recipes: list[Recipe]) -> Predictions:
        """Each turn's recipe on the fold that it was chosen without."""
        return self._apply([(rows, recipe) for (rows, _), recipe in zip(self.held_out.turns(), recipes, strict=True)])

    def _apply(self, turns: list[tuple[np.ndarray, Recipe]]) -> Predictions:
        parts = [recipe.probabilities(self.candidates, rows) for rows, recipe in turns]
        predicted = np.concatenate([recipe.rule.decide(part) for part, (_, recipe) in zip(parts, turns, strict=True)])
        rows, held_out = np.concatenate([rows for rows, _ in turns]), self.held_out
        facts = held_out.positions[rows], held_out.truth[rows], held_out.groups[rows]
        weights = held_out.weights_of(rows)
        return Predictions(*facts, np.hstack(parts).T, predicted, held_out.repeats, held_out.widening, weights)
