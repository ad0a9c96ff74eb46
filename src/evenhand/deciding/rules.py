"""Decision rules: which class to predict, given calibrated probabilities."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from evenhand.scoring.metrics import Tally, ratio
from evenhand.scoring.objective import Objective
from evenhand.scoring.proportions import wilson
from evenhand.scoring.uncertainty import typical_weight
from evenhand.settings import Requirement

ROUNDS = 9
SETTLED = 0.05  # the last rule within this share of the best round's score is kept
HALF_TRUST_ROWS = 0.5  # a class with this many rows gets half of its adjustment
STEEP = 1e4  # a gain so large beside the others that the class's own probability alone decides
SURE_ERRORS, SURE_SPARE = 2.5, 0.03  # a margin that shows a minimum to be met, and the most that is paid for it


@dataclass(frozen=True)
class Rule:
    """Predict the class of greatest expected gain. The identity matrix predicts the likeliest class."""

    gains: np.ndarray  # truth by predicted

    def expected_gains(self, probabilities: np.ndarray) -> np.ndarray:
        """`probabilities` has a row for each class, as everywhere in calibration and blending, and so has this."""
        usual, of_hit, unusual = self._split_gains
        gains = of_hit * probabilities
        gains += usual
        return gains if unusual is None else gains + unusual @ probabilities

    @cached_property
    def _split_gains(self) -> tuple[np.ndarray, np.ndarray, csr_array | None]:
        """Most mistakes in a column gain the same. Taking that out spares a product of classes by classes by rows."""
        usual = np.roll(self.gains, -1, axis=0).diagonal()
        beyond = self.gains - usual
        unusual = beyond.T - np.diag(beyond.diagonal())
        return usual[:, None], beyond.diagonal()[:, None], csr_array(unusual) if unusual.any() else None

    def decide(self, probabilities: np.ndarray) -> np.ndarray:
        return self.expected_gains(probabilities).argmax(axis=0)


@dataclass(frozen=True)
class Known:
    """The rows on which a rule is tuned."""

    probabilities: np.ndarray
    truth: np.ndarray
    weights: np.ndarray
    repeats: int = 1  # how often each row of the table is among them


def best_rule(known: Known, objective: Objective) -> Rule:
    """For the costs, or else the metric, whatever is required."""
    return _for_metric(known, objective) if objective.costs is None else Rule(-objective.costs)


def meeting_requirements(rule: Rule, known: Known, objective: Objective) -> Rule:
    gains = rule.gains.astype(float)
    for label, wish in objective.requirements:
        if wish.rate:  # a budget goes to the likeliest rows, whichever class is their runner-up
            gains[:, label] = STEEP * np.ptp(rule.gains) * (np.arange(len(gains)) == label)
    rule = Rule(gains)
    for _ in objective.requirements:  # meeting one can upset another, so go round again
        for label, wish in sorted(objective.requirements, key=lambda pair: bool(pair[1].rate)):
            rule = _meet(wish, label, rule, known)
    return rule


def _for_metric(known: Known, objective: Objective) -> Rule:
    """The best rule pays for each hit and false alarm what it adds to the metric (Narasimhan et al. 2015).

    Those prices depend on the rule, so they are iterated. With no free search, there is little to overfit.
    """
    rules, tallies = [Rule(np.eye(objective.classes))], []
    for _ in range(ROUNDS):
        tallies.append(objective.tally(known.truth, rules[-1].decide(known.probabilities), known.weights))
        recent = tallies[len(tallies) // 2 :]  # averaging damps the swings; the early rounds would only hold it back
        hits, predicted = (np.mean([getattr(tally, name) for tally in recent], 0) for name in ("hits", "predicted"))
        if objective.metric == "g_mean":  # it is flat at zero while any class goes unfound, and steep just above
            hits = (hits + tallies[0].actual / 2) / 1.5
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


def _meet(wish: Requirement, label: int, rule: Rule, known: Known) -> Rule:
    """Move one class's bar as little as meets the wish, or else to where it comes closest."""
    own, weights = known.truth == label, known.weights
    if not (own.any() or wish.rate):
        return rule
    gains = rule.expected_gains(known.probabilities)
    behind, step = np.unique(np.delete(gains, label, axis=0).max(axis=0) - gains[label], return_inverse=True)
    hits, alarms = (np.bincount(step, weights * side).cumsum() for side in (own, ~own))
    ends = np.append(behind, behind[-1] + 1e-6)
    shifts = (ends[:-1] + ends[1:]) / 2  # each admits one more step of rows to the class
    if wish.rate:
        shortfall = np.abs((hits + alarms) / weights.sum() - wish.rate)
    else:
        hit, alarm = (known.repeats * typical_weight(weights[side]) or 1 for side in (own, ~own))
        shortfall = _shortfall(wish, hits, alarms, (hit, alarm))
    admitted, good = np.searchsorted(behind, 0), np.flatnonzero(shortfall <= shortfall.min() + 1e-12)
    if admitted - 1 in good:
        return rule
    return Rule(rule.gains + shifts[good[np.abs(shifts[good]).argmin()]] * (np.arange(len(rule.gains)) == label))


def _shortfall(wish: Requirement, hits: np.ndarray, alarms: np.ndarray, units: tuple[float, float]) -> np.ndarray:
    """By how much each bar misses the minimums, less the largest margin for error that some bar can afford."""
    sides = (wish.recall, hits[-1] - hits, (units[0], units[0])), (wish.precision, alarms, units)
    for errors, spare in ((1, SURE_SPARE), (1, 0), (0, 0)):
        shortfall = np.zeros(len(hits))
        for minimum, misses, own in sides:
            found, likely, sure = (wilson(hits, misses, -count, own) for count in (0, errors, SURE_ERRORS))
            shortfall += np.maximum((minimum or 0) - np.minimum(likely, np.maximum(sure, found - spare)), 0)
        if shortfall.min() < 1e-12:
            break
    return shortfall
