"""Choose the champion's recipe from stored scores: its cells, their blend, the calibration and the rule."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from evenhand.learning.calibration import Calibration, calibrate, evidence
from evenhand.learning.cells import BASELINE, Cell
from evenhand.learning.estimators import ScoreKind
from evenhand.learning.heldout import Tuning
from evenhand.learning.rules import Rule, tune_rule
from evenhand.scoring.objective import Objective

SHORTLIST = 14
CELLS_PER_MODEL = 2
BLEND_STEPS = 20
MOST_MEMBERS = 6
BLENDING_ROWS = 6000


@dataclass(frozen=True)
class Candidate:
    cell: Cell
    scores: np.ndarray  # out of fold
    predicted: np.ndarray  # as on the leaderboard


@dataclass(frozen=True)
class Blend:
    """A weighted mean of calibrated cells, calibrated once more. A single cell is a blend of one."""

    kinds: list[ScoreKind]
    calibrations: list[Calibration]
    weights: list[float]
    overall: Calibration | None = None

    def probabilities(self, scores: list[np.ndarray]) -> np.ndarray:
        parts = zip(scores, self.kinds, self.calibrations, self.weights, strict=True)
        mean = np.sum([weight * calibration.apply(evidence(own, kind)) for own, kind, calibration, weight in parts], 0)
        return self.overall.apply(_log(mean)) if self.overall else mean


@dataclass(frozen=True)
class Recipe:
    cells: list[Cell]
    blend: Blend
    rule: Rule

    @property
    def name(self) -> str:
        names = ", ".join(cell.name for cell in self.cells)
        return names if len(self.cells) == 1 else f"blend of {names}"

    def probabilities(self, candidates: list[Candidate], rows: np.ndarray) -> np.ndarray:
        scores = {candidate.cell.name: candidate.scores for candidate in candidates}
        return self.blend.probabilities([scores[cell.name][rows] for cell in self.cells])


def choose(candidates: list[Candidate], tuning: Tuning, objective: Objective, blending: bool) -> Recipe:
    """Sees only the `tuning` rows, so repeating it on other folds shows what the whole choice is worth."""
    entrants = [candidate for candidate in candidates if _may_enter(candidate.cell, blending)] or candidates
    shortlist = _shortlist(entrants, tuning, objective)[: SHORTLIST if blending else 1]
    members, blend = _blend(shortlist, tuning)
    scores = [member.scores[tuning.rows] for member in members]
    if len(members) > 1:
        overall = calibrate(_log(blend.probabilities(scores)), tuning.truth, tuning.weights)
        blend = Blend(blend.kinds, blend.calibrations, blend.weights, overall)
    rule = tune_rule(blend.probabilities(scores), tuning.truth, tuning.weights, objective)
    return Recipe([member.cell for member in members], blend, rule)


def _may_enter(cell: Cell, blending: bool) -> bool:
    is_vote = cell.members != [cell.model]  # already a blend, of cells that can enter for themselves
    return cell.family != BASELINE and not (blending and is_vote)


def _log(probabilities: np.ndarray) -> np.ndarray:
    return np.log(probabilities + 1e-9)


def _shortlist(candidates: list[Candidate], tuning: Tuning, objective: Objective) -> list[Candidate]:
    """Best first, each fit once, and only a few cells of any model: a blend needs variety."""

    def merit(candidate: Candidate) -> float:
        return float(objective.merit(objective.tally(tuning.truth, candidate.predicted[tuning.rows], tuning.weights)))

    shortlist, fits, of_model = [], set(), Counter[str]()
    for candidate in sorted(candidates, key=merit, reverse=True):
        cell = candidate.cell
        if (cell.model, cell.sample) not in fits and of_model[cell.model] < CELLS_PER_MODEL:
            shortlist.append(candidate)
            fits.add((cell.model, cell.sample))
            of_model[cell.model] += 1
    return shortlist


def _blend(shortlist: list[Candidate], tuning: Tuning) -> tuple[list[Candidate], Blend]:
    if len(shortlist) > 1:
        tuning = tuning.thinned(BLENDING_ROWS)
    logits = [evidence(candidate.scores[tuning.rows], candidate.cell.kind) for candidate in shortlist]
    calibrations = [calibrate(own, tuning.truth, tuning.weights) for own in logits]
    votes = _greedy_votes([fitted.apply(own) for fitted, own in zip(calibrations, logits, strict=True)], tuning)
    chosen = [at for at in np.argsort(-votes, kind="stable") if votes[at]]
    kinds = [shortlist[at].cell.kind for at in chosen]
    blend = Blend(kinds, [calibrations[at] for at in chosen], (votes[chosen] / votes.sum()).tolist())
    return [shortlist[at] for at in chosen], blend


def _greedy_votes(probabilities: list[np.ndarray], tuning: Tuning) -> np.ndarray:
    """Add, with replacement, the cell that most lowers the Brier score (Caruana et al. 2004), rare classes weighed up.

    A smooth loss tells cells apart on far fewer rows than a count of mistakes does.
    """
    classes = len(probabilities[0])
    emphasis = np.maximum(np.bincount(tuning.truth, tuning.weights, classes), 3) ** -0.25
    scale, truth = np.sqrt(np.outer(emphasis, tuning.weights)), np.eye(classes)[:, tuning.truth]
    errors = np.array([((own - truth) * scale).ravel() for own in probabilities])
    overlap, votes = errors @ errors.T, np.zeros(len(errors))
    for _ in range(BLEND_STEPS):
        added_loss = 2 * overlap @ votes + np.diag(overlap)
        if np.count_nonzero(votes) == MOST_MEMBERS:
            added_loss[votes == 0] = np.inf
        votes[added_loss.argmin()] += 1
    return votes
