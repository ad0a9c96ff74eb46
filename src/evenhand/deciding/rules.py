"""Decision rules: which class to predict, given calibrated probabilities."""

from dataclasses import dataclass, replace

import numpy as np

from evenhand.scoring.metrics import Tally, ratio
from evenhand.scoring.objective import Objective
from evenhand.settings import Requirement

ROUNDS = 9
SETTLED = 0.05  # the last rule within this share of the best round's score is kept
HALF_TRUST_ROWS = 0.5  # a class with this many rows gets half of its adjustment


@dataclass(frozen=True)
class Rule:
    """Predict the class of greatest expected gain. The identity matrix predicts the likeliest class."""

    gains: np.ndarray  # truth by predicted

    def decide(self, probabilities: np.ndarray) -> np.ndarray:
        """`probabilities` has a row for each class, as everywhere in calibration and blending."""
        return (probabilities.T @ self.gains).argmax(axis=1)


def tune_rule(probabilities: np.ndarray, truth: np.ndarray, weights: np.ndarray, objective: Objective) -> Rule:
    rule = _for_metric(probabilities, truth, weights, objective) if objective.costs is None else Rule(-objective.costs)
    for _ in objective.requirements:  # meeting one can upset another, so go round again
        for label, requirement in objective.requirements:
            rule = _meet(requirement, label, rule, probabilities, truth, weights)
    return rule


def _for_metric(probabilities: np.ndarray, truth: np.ndarray, weights: np.ndarray, objective: Objective) -> Rule:
    """The best rule pays for each hit and false alarm what it adds to the metric (Narasimhan et al. 2015).

    Those prices depend on the rule, so they are iterated. With no free search, there is little to overfit.
    """
    rules, tallies = [Rule(np.eye(objective.classes))], []
    for _ in range(ROUNDS):
        tallies.append(objective.tally(truth, rules[-1].decide(probabilities), weights))
        recent = tallies[len(tallies) // 2 :]  # averaging damps the swings; the early rounds would only hold it back
        hits, predicted = (np.mean([getattr(tally, name) for tally in recent], 0) for name in ("hits", "predicted"))
        rules.append(_priced(replace(tallies[0], hits=hits, predicted=predicted), objective))
    # Where the probabilities barely vary, the prices never settle: each round gives all rows to another class.
    merits = np.array([objective.merit(tally) for tally in tallies])
    return rules[np.flatnonzero(merits >= merits.max() - SETTLED * abs(merits.max()))[-1]]


def _priced(tally: Tally, objective: Objective) -> Rule:
    one, now = np.eye(objective.classes), objective.merit(tally)
    with_false_alarm = replace(tally, predicted=tally.predicted + one)
    if_wrong = objective.merit(with_false_alarm) - now
    worth = objective.merit(replace(with_false_alarm, hits=tally.hits + one)) - now - if_wrong
    commonest = tally.actual.argmax()
    if not worth[commonest] > 0:
        return Rule(one)
    # Class k gains scale[k] * (its probability - bar[k]). Shrinking moves both towards the commonest class's.
    trust = tally.actual / (tally.actual + HALF_TRUST_ROWS) * (worth > 0)
    scale, bar = (np.maximum(worth, 0) / worth[commonest]) ** trust, ratio(-if_wrong, worth)
    bar = trust * bar + (1 - trust) * bar[commonest]
    return Rule(np.diag(scale) - scale * bar + bar[commonest])


def _meet(
    wish: Requirement, label: int, rule: Rule, probabilities: np.ndarray, truth: np.ndarray, weights: np.ndarray
) -> Rule:
    """Move one class's bar as little as meets the wish, with a standard error to spare where that can be had."""
    if not (truth == label).any():
        return rule
    gains = probabilities.T @ rule.gains
    lead = gains[:, label] - np.delete(gains, label, axis=1).max(axis=1)
    behind, step = np.unique(-lead, return_inverse=True)
    hits, chosen = (np.bincount(step, part).cumsum() for part in (weights * (truth == label), weights))
    ends = np.append(behind, behind[-1] + 1e-6)
    shifts = (ends[:-1] + ends[1:]) / 2  # each admits one more step of rows to the class
    for errors in (1, 0):
        recall, precision = _lower_bound(hits, hits[-1], errors), _lower_bound(hits, chosen, errors)
        shortfall = np.maximum((wish.recall or 0) - recall, 0) + np.maximum((wish.precision or 0) - precision, 0)
        if shortfall.min() < 1e-12:
            break
    admitted, good = np.searchsorted(behind, 0), np.flatnonzero(shortfall <= shortfall.min() + 1e-12)
    if admitted - 1 in good:
        return rule
    return Rule(rule.gains + shifts[good[np.abs(shifts[good]).argmin()]] * np.eye(len(rule.gains))[label])


def _lower_bound(hits: np.ndarray, trials: np.ndarray, errors: int) -> np.ndarray:
    """Wilson's bound on a share, `errors` standard errors down."""
    spread = errors * np.sqrt(np.maximum(hits * (trials - hits), 0) / trials + errors**2 / 4)
    return (hits + errors**2 / 2 - spread) / (trials + errors**2)
