"""All that `evenhand check` finds out about one file."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from evenhand.champion.paired import Difference, paired_difference
from evenhand.champion.predictor import Predictor
from evenhand.champion.profile import Profile
from evenhand.champion.verdict import Estimate, measure
from evenhand.errors import UserError
from evenhand.findings import listed
from evenhand.monitoring.changes import COLUMNS_LEVEL
from evenhand.monitoring.drift import ColumnCheck, check_column
from evenhand.monitoring.holding import ClassCheck, check_classes, metric_holds, too_many_strangers
from evenhand.monitoring.new_table import NewTable
from evenhand.scoring.grouped import Grouping
from evenhand.scoring.objective import Objective
from evenhand.scoring.predictions import Predictions
from evenhand.settings import Goal
from evenhand.table.writing import shortened

SEED, BATCH_ROWS = 0, 20_000


@dataclass(frozen=True)
class Scored:
    rows: int  # with one of the champion's classes as their label
    scores: dict[str, float]
    classes: list[ClassCheck]
    strangers: dict[str, int]  # the rows of each other label
    broken: tuple[str, ...]  # of "metric", "classes" and "strangers"


@dataclass(frozen=True)
class Checkup:
    predictor: Predictor
    rows: int
    columns: list[ColumnCheck]  # drifted ones first, then by how much the champion depends on them
    scored: Scored | None
    rival: Predictor | None = None
    against: Difference | None = None
    notes: tuple[str, ...] = ()

    @property
    def drifted(self) -> list[str]:
        return [column.name for column in self.columns if column.drifted]

    @property
    def holds(self) -> bool | None:
        return not self.scored.broken if self.scored and self.predictor.profile else None

    @property
    def alarm(self) -> bool:
        return bool(self.drifted) or self.holds is False


def check_up(new: NewTable, other: NewTable | None = None) -> Checkup:
    """`other` is the same file as another champion reads it."""
    grouping, labelled = new.grouping(), bool(new.labels.notna().any())
    scored = _score(new, grouping) if labelled else None
    against = _against(new, other, grouping) if other and labelled else None
    rival = other.predictor if other else None
    notes = _notes(new, other, labelled)
    return Checkup(new.predictor, len(new.features), _columns(new, grouping), scored, rival, against, notes)


def goal_of(predictor: Predictor) -> Goal:
    return Goal(**{key: predictor.settings[key] for key in Goal.model_fields if key in predictor.settings})


def _columns(new: NewTable, grouping: Grouping) -> list[ColumnCheck]:
    profile, schema = new.predictor.profile, new.predictor.schema
    if profile is None:
        return [ColumnCheck(name, fault=fault) for name, fault in new.faults.items()]
    level, checks = COLUMNS_LEVEL / len(profile.columns), []
    for name in sorted(profile.columns, key=lambda name: _weight(profile, name), reverse=True):
        check = check_column(new.features[name], profile.columns[name], schema.notation(name).levels, grouping, level)
        checks.append(replace(check, fault=new.faults.get(name)))
    return sorted(checks, key=lambda check: not check.drifted)


def _weight(profile: Profile, name: str) -> tuple[float, float]:
    return max(profile.columns[name].dependence or 0, 0), profile.columns[name].sway


def _score(new: NewTable, grouping: Grouping) -> Scored:
    classes, profile = new.predictor.champion.classes, new.predictor.profile
    promise = profile.promise if profile else None
    found, objective = _predictions(new, new.labels, classes, grouping), Objective.of(goal_of(new.predictor), classes)
    found = _as_promised(found, profile)
    scores, of_scored = measure(found, objective, SEED), grouping[found.positions]
    checks = check_classes(promise, classes, Estimate.of(found, scores, objective, classes), of_scored)
    labelled = new.labels.notna().to_numpy()
    strange = ~new.labels[labelled].isin(classes).to_numpy()
    broken = {  # on rows of one class the metric means little, and that class's own scores decide
        "metric": promise and np.ptp(found.truth) and not metric_holds(promise, scores, of_scored),
        "classes": any(check.fallen for check in checks),
        "strangers": promise and too_many_strangers(promise, strange, grouping[labelled]),
    }
    strangers = new.labels[labelled][strange].value_counts().to_dict()
    return Scored(len(found.truth), scores, checks, strangers, tuple(name for name in broken if broken[name]))


def _predictions(new: NewTable, labels: pd.Series, classes: list[str], grouping: Grouping) -> Predictions:
    """For the rows whose label is one of `classes`, which include the champion's own."""
    champion, truth = new.predictor.champion, pd.Index(classes).get_indexer(labels)
    if not len(rows := np.flatnonzero(truth >= 0)):
        given, known = (
            listed([repr(shortened(label)) for label in own]) for own in (labels.dropna().unique(), classes)
        )
        raise UserError(
            f"{new.predictor.schema.target!r} holds {given}, but the champion's classes are {known}. "
            "Write the labels as in training, or leave them blank."
        )
    parts = np.array_split(rows, 1 + len(rows) // BATCH_ROWS)
    own = np.vstack([champion.probabilities(new.features.take(part)) for part in parts])
    places, probabilities = pd.Index(classes).get_indexer(champion.classes), np.zeros((len(rows), len(classes)))
    probabilities[:, places] = own
    return Predictions(rows, truth[rows], grouping.numbers[rows], probabilities, places[champion.decide(own)])


def _as_promised(found: Predictions, profile: Profile | None) -> Predictions:
    """Weighted to the classes' real shares, if the promise was. A class that it lacks keeps its own share."""
    if not (profile and profile.promise.reweighted):
        return found
    promised = [own.share for own in profile.promise.classes]
    shares = np.bincount(found.truth, minlength=len(promised)) / len(found.truth)
    weights = np.append(promised, shares[len(promised) :])[found.truth] / shares[found.truth]
    return replace(found, weights=weights / weights.mean())


def _against(new: NewTable, other: NewTable, grouping: Grouping) -> Difference:
    """By this champion's metric, on the rows whose label either champion knows."""
    classes = list(dict.fromkeys([*new.predictor.champion.classes, *other.predictor.champion.classes]))
    first, second = (_predictions(side, new.labels, classes, grouping) for side in (new, other))
    first = _as_promised(first, new.predictor.profile)
    return paired_difference(first, second, Objective.of(goal_of(new.predictor), classes), SEED)


def _notes(new: NewTable, other: NewTable | None, labelled: bool) -> tuple[str, ...]:
    profile, target, notes = new.predictor.profile, new.predictor.schema.target, []
    if profile is None:
        notes.append(
            "This champion was saved by Evenhand 0.1.0, which kept no summary of the training rows and no promise. "
            "Only unreadable columns can be found, and the scores cannot be judged. Run the comparison again for both."
        )
    elif profile.group_columns and new.groups is None:
        notes.append(
            f"The file does not show its groups by {listed([repr(name) for name in profile.group_columns])}, so they "
            "are taken to be as large as training's, and only larger changes can be found."
        )
    if other and not labelled:
        notes.append(f"The two champions cannot be compared: the file has no labels in a column {target!r}.")
    if other:
        notes += [f"For the other champion: {fault}" for fault in other.faults.values()]
    return tuple(notes)
