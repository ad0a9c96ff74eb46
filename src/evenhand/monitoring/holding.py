"""Whether the scores on a labelled file still lie where they were promised. Better than promised also holds."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from evenhand.champion.marks import rates_of, trials
from evenhand.champion.profile import Promise, Rates
from evenhand.champion.verdict import Estimate
from evenhand.monitoring.changes import CLASSES_LEVEL, METRIC_LEVEL, changed
from evenhand.scoring.grouped import Grouping
from evenhand.scoring.metrics import direction
from evenhand.scoring.uncertainty import DEVIATIONS

# The saved champion is not the very model of any fold: it trades one class's errors for another's a little otherwise.
LEEWAY = {"recall": 0.15, "precision": 0.15, "f1": 0.1}  # in Cohen's h


@dataclass(frozen=True)
class ClassCheck:
    label: str
    rows: int
    scores: dict[str, float]  # recall, precision and F1, where there are rows to give them
    promised: dict[str, float]
    fallen: tuple[str, ...]  # the scores that are lower than luck explains


def metric_holds(promise: Promise, scores: dict[str, float], grouping: Grouping) -> bool:
    metric, sign = promise.metric, direction(promise.metric)
    worse, better = (f"{metric}_low", f"{metric}_high")[::sign]
    promised, own = abs(promise.scores[worse] - promise.scores[metric]), abs(scores[better] - scores[metric])
    # The file's own interval is too narrow where a class has few groups, or where groups cannot be seen. Training's
    # shows how far this many rows can stray, up to what the groups could account for.
    as_in_training = promised * np.sqrt(promise.rows / len(grouping.numbers))
    spread = np.hypot(promised, np.clip(as_in_training, own, own * np.sqrt(grouping.size)))
    shortfall = sign * (promise.scores[metric] - scores[metric])
    return not shortfall > NormalDist().inv_cdf(1 - METRIC_LEVEL) * spread / DEVIATIONS


def check_classes(promise: Promise | None, labels: list[str], found: Estimate, grouping: Grouping) -> list[ClassCheck]:
    truth, predicted, checks = found.predictions.truth, found.predictions.predicted, []
    for at, label in enumerate(labels):
        asked = {name: rows for name, rows in trials(truth, predicted, at).items() if rows.any()}
        scores = {name: found.classes[at][name] for name in asked}
        shares = promise.classes[at].scores if promise else {}
        promised = {name: rates.values[0] for name, rates in shares.items() if rates.worth[0]}
        fallen = _fallen(promise, at, asked, truth == predicted, grouping) if promise else ()
        checks.append(ClassCheck(label, int((truth == at).sum()), scores, promised, fallen))
    return checks


def _fallen(
    promise: Promise, at: int, asked: dict[str, np.ndarray], right: np.ndarray, grouping: Grouping
) -> tuple[str, ...]:
    """Of the class at this position. `asked` marks the rows that each of its scores is a share of."""
    level = CLASSES_LEVEL / (len(promise.classes) * len(LEEWAY))

    def has_fallen(name: str) -> bool:
        before, rows = promise.classes[at].scores[name], asked[name]
        after = rates_of(right[rows, None], grouping[rows], before.likeness)
        return changed(_least(before, name), after, level)[0] < 0

    # Only recall is the same whatever the classes' shares.
    return tuple(name for name in asked if (name == "recall" or not promise.reweighted) and has_fallen(name))


def _least(promised: Rates, name: str) -> Rates:
    """The least share of hits that keeps the promise."""
    (score,) = promised.values
    share = score / (2 - score) if name == "f1" else score
    least = np.sin(max(np.arcsin(share**0.5) - LEEWAY[name] / 2, 0)) ** 2
    return promised.model_copy(update={"values": (least,)})


def too_many_strangers(promise: Promise, strangers: np.ndarray, grouping: Grouping) -> bool:
    """Whether more rows have labels that training never had than luck, or one slip, explains."""
    never = Rates(values=(0,), worth=(promise.rows,))
    return bool(changed(never, rates_of(strangers[:, None], grouping, 1), METRIC_LEVEL)[0])
