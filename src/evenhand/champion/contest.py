"""The choice of the champion's recipe, which can be made again on any of the held-out rows."""

from dataclasses import dataclass

import numpy as np

from evenhand.champion.verdict import Predictions
from evenhand.comparing.heldout import Basis, HeldOut
from evenhand.comparing.selection import Candidate, Recipe, choose
from evenhand.errors import UserError, suggest
from evenhand.scoring.metrics import Tally, confusion
from evenhand.scoring.objective import Objective


@dataclass(frozen=True)
class Contest:
    candidates: list[Candidate]
    held_out: HeldOut
    objective: Objective
    blending: bool

    @classmethod
    def of(cls, candidates: list[Candidate], held_out: HeldOut, objective: Objective, champion: str) -> "Contest":
        if champion not in ("auto", "single"):
            names = [candidate.cell.name for candidate in candidates]
            if champion not in names:
                advice = suggest(champion, ["auto", "single", *names])
                raise UserError(f"champion={champion} was not scored on every fold; see the leaderboard. {advice}")
            candidates = [candidates[names.index(champion)]]
        return cls(candidates, held_out, objective, blending=champion == "auto")

    def choose(self, basis: Basis) -> Recipe:
        return choose(self.candidates, basis, self.objective, self.blending)

    def turns(self) -> list[tuple[np.ndarray, Basis]]:
        """The whole choice is made again without each fold, to be scored on that fold."""
        return [(rows, basis) for rows, basis in self.held_out.turns() if len(basis.rows)]

    def apply(self, turns: list[tuple[np.ndarray, Recipe]]) -> Predictions:
        """Each recipe's predictions for its own held-out rows, end to end."""
        parts = [recipe.probabilities(self.candidates, rows) for rows, recipe in turns]
        predicted = np.concatenate([recipe.rule.decide(part) for part, (_, recipe) in zip(parts, turns, strict=True)])
        rows, held_out = np.concatenate([rows for rows, _ in turns]), self.held_out
        facts = held_out.positions[rows], held_out.truth[rows], held_out.groups[rows]
        return Predictions(*facts, np.hstack(parts).T, predicted, held_out.repeats, held_out.widening)

    def side_by_side(self, recipes: list[Recipe]) -> Tally:
        """Each recipe's results on the same rows: how much rides on which of them was chosen."""
        rows, classes = self.held_out.everything(), self.objective.classes
        decisions = [recipe.rule.decide(recipe.probabilities(self.candidates, rows.rows)) for recipe in recipes]
        matrices = [confusion(rows.truth, predicted, classes, rows.weights) for predicted in decisions]
        return Tally.of(np.array(matrices), self.objective.costs)
