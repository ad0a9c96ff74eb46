"""Choose the champion's recipe from stored scores: its cells, their blend, the calibration and the rule."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from evenhand.comparing.grid import Cell
from evenhand.comparing.heldout import Basis
from evenhand.deciding.blend import Blend
from evenhand.deciding.calibration import Calibration, calibrate, evidence
from evenhand.deciding.rules import Known, Rule, best_rule, meeting_requirements
from evenhand.scoring.objective import Objective
from evenhand.settings import BASELINE

SHORTLIST = 14
CELLS_PER_MODEL = 2
BLEND_STEPS = 20
MOST_MEMBERS = 6
BLENDING_ROWS = 6000
BUDGET_SLACK = 0.03
EVENNESS = 5  # giving one cell all the weight costs as much as this many errors on the rarest class


@dataclass(frozen=True)
class Candidate:
    cell: Cell
    scores: np.ndarray  # out of fold


@dataclass(frozen=True)
class Recipe:
    cells: list[Cell]
    blend: Blend
    rule: Rule
    free_rule: Rule  # what it would be with no requirement

    @property
    def name(self) -> str:
        names = ", ".join(cell.name for cell in self.cells)
        return names if len(self.cells) == 1 else f"blend of {names}"

    def probabilities(self, candidates: list[Candidate], rows: np.ndarray) -> np.ndarray:
        scores = {candidate.cell.name: candidate.scores for candidate in candidates}
        return self.blend.probabilities([scores[cell.name][rows] for cell in self.cells])


def choose(candidates: list[Candidate], basis: Basis, objective: Objective, blending: bool) -> Recipe:
    """The candidates come best first.

    Only the `basis` rows are seen, so repeating this on other folds shows what the whole choice is worth.
    """
    entrants = [candidate for candidate in candidates if _may_enter(candidate.cell, blending)] or candidates
    shortlist = _shortlist(entrants) if blending else entrants[:1]
    votes = _greedy_votes(shortlist, basis.thinned(BLENDING_ROWS)) if len(shortlist) > 1 else np.ones(1)
    recipe, known = _recipe(shortlist, votes, basis, objective)
    if len(shortlist) > 1 and _budget_falls_in_a_tie(recipe.rule, known, objective):
        votes[np.argmax([len(np.unique(entry.scores[basis.rows])) for entry in shortlist])] += 1
        return _recipe(shortlist, votes, basis, objective)[0]
    return recipe


def _recipe(shortlist: list[Candidate], votes: np.ndarray, basis: Basis, objective: Objective) -> tuple[Recipe, Known]:
    chosen = np.argsort(-votes, kind="stable")[: np.count_nonzero(votes)]
    members = [shortlist[at] for at in chosen]
    calibrations, probabilities = zip(*(_calibrated(member, basis) for member in members), strict=True)
    blend = Blend([member.cell.kind for member in members], list(calibrations), (votes[chosen] / votes.sum()).tolist())
    known = Known(sum(map(np.multiply, blend.weights, probabilities)), basis.truth, basis.weights, basis.repeats)
    rule = best_rule(known, objective)
    return Recipe([member.cell for member in members], blend, meeting_requirements(rule, known, objective), rule), known


def _budget_falls_in_a_tie(rule: Rule, known: Known, objective: Objective) -> bool:
    """Trees and neighbours give many rows one probability. The most finely graded cell is then needed to part them."""
    budgets = [(label, wanted) for label, measure, wanted in objective.wishes if measure == "rate"]
    if not budgets:
        return False
    rates = objective.tally(known.truth, rule.decide(known.probabilities), known.weights).rate
    return any(abs(rates[label] / wanted - 1) > BUDGET_SLACK for label, wanted in budgets)


def _may_enter(cell: Cell, blending: bool) -> bool:
    is_vote = cell.members != [cell.model]  # already a blend, of cells that can enter for themselves
    return cell.family != BASELINE and not (blending and is_vote)


def _calibrated(candidate: Candidate, basis: Basis) -> tuple[Calibration, np.ndarray]:
    logits = evidence(candidate.scores[basis.rows], candidate.cell.kind)
    calibration = calibrate(logits, basis.truth, basis.weights)
    return calibration, calibration.apply(logits)


def _shortlist(candidates: list[Candidate]) -> list[Candidate]:
    """Each fit once, and only a few cells of any model or its trials: a blend needs variety.

    A final always has a place. It has one remedy, which may rank it low though its probabilities are the best.
    """
    shortlist, fits, of_model = [], set(), Counter[str]()
    for candidate in candidates:
        cell, model = candidate.cell, candidate.cell.tuned_from or candidate.cell.model
        if cell.pair not in fits and of_model[model] < CELLS_PER_MODEL:
            shortlist.append(candidate)
            fits.add(cell.pair)
            of_model[model] += 1
    return [candidate for at, candidate in enumerate(shortlist) if at < SHORTLIST or candidate.cell.is_final]


def _greedy_votes(shortlist: list[Candidate], basis: Basis) -> np.ndarray:
    """Add, with replacement, the cell that most lowers the Brier score (Caruana et al. 2004), rare classes weighed up.

    A smooth loss tells cells apart on far fewer rows than a count of mistakes does. A ridge penalty keeps a few
    lucky rows from deciding the weights.
    """
    probabilities = [_calibrated(candidate, basis)[1] for candidate in shortlist]
    classes = len(probabilities[0])
    sizes = np.maximum(np.bincount(basis.truth, basis.weights, classes), 3)
    emphasis = (sizes.min() / sizes) ** 0.25
    scale, truth = np.sqrt(np.outer(emphasis, basis.weights)), np.arange(classes)[:, None] == basis.truth
    errors = np.array([((own - truth) * scale).ravel() for own in probabilities])
    overlap, votes = errors @ errors.T + EVENNESS * np.eye(len(errors)), np.zeros(len(errors))
    for _ in range(BLEND_STEPS):
        added_loss = 2 * overlap @ votes + np.diag(overlap)
        if np.count_nonzero(votes) == MOST_MEMBERS:
            added_loss[votes == 0] = np.inf
        votes[added_loss.argmin()] += 1
    return votes
