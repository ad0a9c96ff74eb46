"""One cell's decisions and scores, from its out-of-fold scores."""

from dataclasses import dataclass, field, replace

import numpy as np

from evenhand.comparing.grid import Cell, Grid
from evenhand.comparing.heldout import HeldOut
from evenhand.comparing.selection import Candidate, Recipe, choose
from evenhand.scoring.contrasts import Draws, Judge
from evenhand.scoring.metrics import METRICS, by_class, confusion, summarise
from evenhand.scoring.objective import Objective
from evenhand.scoring.ranking import class_areas, influence, score_by, score_quality
from evenhand.scoring.uncertainty import Bootstrap

COMPARED = ("f1_macro", "f1_weighted", "recall_macro", "precision_macro")


@dataclass(frozen=True)
class Scored:
    cell: Cell
    predicted: np.ndarray
    confusion: np.ndarray
    scores: dict[str, float]
    classes: dict[str, np.ndarray]  # by measure
    # A cell that lost a race has neither of these.
    draws: dict[str, Draws] = field(default_factory=dict)  # by metric
    merits: list[float] = field(default_factory=list)  # on all held-out rows, then on each turn's basis


class Scorer:
    def __init__(self, grid: Grid, held_out: HeldOut, objective: Objective, seed: int) -> None:
        self.grid, self.held_out, self.objective, self.turns = grid, held_out, objective, held_out.turns()
        self.bootstrap = Bootstrap(held_out.truth, held_out.groups, objective, seed, held_out.repeats, held_out.weights)
        self.judge = Judge(self.bootstrap.stretch, held_out.repeats)

    def score(self, cell: Cell) -> Scored:
        objective, candidate = self.objective, Candidate(cell, self.grid.scores[cell.pair])
        likeliest = candidate.scores.argmax(axis=1).astype(np.int16)
        if len(likeliest) < len(self.held_out.truth):
            return self._measured(candidate, likeliest)
        needs_probabilities = objective.lacks_probabilities(cell.kind)
        judged = np.full(candidate.scores.shape, 1 / objective.classes) if needs_probabilities else candidate.scores

        def answers(rows: np.ndarray, recipe: Recipe | None) -> tuple[np.ndarray, np.ndarray]:
            if not recipe:
                return candidate.scores[rows], likeliest[rows]
            probabilities = recipe.probabilities([candidate], rows)
            decided = recipe.rule.decide(probabilities) if cell.tunes_rule else likeliest[rows]
            return probabilities.T if needs_probabilities else candidate.scores[rows], decided

        predicted, merits, is_tuned = likeliest.copy(), [], cell.tunes_rule or needs_probabilities
        for rows, basis in self.turns:
            # Tuned on the other folds: a rule tuned on these rows would flatter its own score.
            recipe = choose([candidate], basis, objective, blending=False) if is_tuned else None
            own, predicted[rows] = answers(rows, recipe)
            if needs_probabilities:
                judged[rows] = own
            # The leaderboard's decisions would not do for the basis: their rules saw this turn's fold.
            merits.append(objective.merit_of(basis.truth, *answers(basis.rows, recipe), basis.weights))
        scored = self._compared(self._measured(candidate, predicted), judged)
        return replace(scored, merits=[objective.sign * scored.scores[objective.metric], *merits])

    def _measured(self, candidate: Candidate, predicted: np.ndarray) -> Scored:
        objective, held_out, scores = self.objective, self.held_out, candidate.scores
        truth, weights = held_out.truth[: len(predicted)], held_out.weights_of(slice(len(predicted)))
        matrix, areas = confusion(truth, predicted, objective.classes, weights), class_areas(scores, truth, weights)
        summary = summarise(matrix, objective.beta, objective.costs)
        summary |= score_quality(scores, candidate.cell.kind, truth, weights, areas)
        classes = by_class(matrix, objective.beta) | {"support": np.bincount(truth, minlength=len(matrix))} | areas
        return Scored(candidate.cell, predicted, matrix, summary, classes)

    def _compared(self, scored: Scored, judged: np.ndarray) -> Scored:
        """With intervals, and the draws by which cells are told apart. A metric of scores is taken of `judged`."""
        objective, held_out, summary = self.objective, self.held_out, dict(scored.scores)
        resampled = self.bootstrap.resample(scored.predicted)
        by_fold = objective.tally(held_out.truth, scored.predicted, held_out.weights, held_out.fit)
        tallies = [resampled, by_fold.changed(lambda counts: counts.sum(axis=0) - counts)]
        draws = {
            name: Draws(summary[name], *(METRICS[name](tally, objective.beta) for tally in tallies))
            for name in (*COMPARED, objective.decision_metric)
        }
        pulls = None
        if objective.judges_scores:
            facts = objective.metric, judged, held_out.truth, held_out.weights
            value, pulls, folds = score_by(*facts), influence(*facts), len(held_out.folds)
            without_fold = value - np.bincount(held_out.fit, pulls) * folds / (folds - 1)
            summary[objective.metric] = value
            draws[objective.metric] = Draws(value, value + self.bootstrap.shifts(pulls), without_fold)
        summary |= self.bootstrap.intervals(resampled, summary, held_out.widening, pulls)
        return replace(scored, scores=summary, draws=draws)
