"""Test rows and folds: stratified, or in order of time, and never dividing a group."""

from dataclasses import replace

import numpy as np
import pandas as pd

from evenhand.errors import UserError
from evenhand.findings import Finding, counted, listed
from evenhand.settings import SplitSettings
from evenhand.table.embargo import before_a_gap
from evenhand.table.stratifying import deal
from evenhand.table.table import Fold, Split, Table

FEWEST_TO_TEST = 3  # a class with fewer rows, or fewer groups, needs them all for learning
FEW_TEST_GROUPS = 10


def split_rows(table: Table, settings: SplitSettings, seed: int) -> Split:
    train, test = _set_aside(table, settings.test_size, seed)
    if (settings.test_size and not len(test)) or not len(train):
        everything = np.arange(len(table.labels))
        raise _too_few(table, everything, "to set test rows aside", "change split.test_size, even to 0")
    if table.times is None:
        count = min(settings.folds, max(2, _few_groups(table.groups[train]) or settings.folds))
        folds = [fold for repeat in range(settings.repeats) for fold in _folds(table, train, count, seed, repeat)]
    else:  # time allows one order only, so there is nothing to repeat
        shares = np.arange(1, settings.folds + 1) / (settings.folds + 1)
        cuts = enumerate(_chain(table.times, table.groups, train, shares))
        folds = [Fold(0, number, before_a_gap(table, fit, scored), scored) for number, (fit, scored) in cuts]
    if not all(len(fold.fit) and len(fold.scored) for fold in folds):
        raise _too_few(table, train, f"in training for {settings.folds} folds", "lower split.folds")
    split = Split(train, test, folds)
    return replace(split, method=_describe(table, split), findings=tuple(_findings(table, split, settings)))


def training_rows(table: Table, settings: SplitSettings, seed: int) -> np.ndarray:
    """The only rows whose labels may decide anything."""
    return _set_aside(table, settings.test_size, seed)[0]


def _set_aside(table: Table, share: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    everything = np.arange(len(table.labels))
    if table.given_test is not None:
        return everything[~table.given_test], everything[table.given_test]
    if not share:
        return everything, everything[:0]
    if table.times is not None:
        return _chain(table.times, table.groups, everything, np.array([1 - share]))[0]
    return _hold_out(table, share, np.random.default_rng([seed, 0]))


def _few_groups(groups: np.ndarray) -> int:
    """Their number, if the rows are of a few large groups such as hospitals; otherwise 0."""
    count = np.count_nonzero(np.bincount(groups))
    return int(count) if count <= len(groups) / 5 else 0


def _hold_out(table: Table, share: float, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    labels, groups = table.labels, table.groups
    free = np.flatnonzero(~np.isin(groups, groups[_groups_by_class(table)[labels] < FEWEST_TO_TEST]))
    held = np.zeros(len(labels), bool)
    if len(free):
        held[free] = deal(labels[free], groups[free], np.array([1 - share, share]), random) == 1
    # One group shows nothing of how groups differ, so the smallest others join it, if training can spare them.
    count = _few_groups(groups)
    wanted = 2 if count >= 5 else 1
    while count >= 3 and len(np.unique(groups[held])) < wanted and len(spare := groups[free[~held[free]]]):
        held |= groups == spare[np.bincount(spare)[spare].argmin()]
    for label in np.setdiff1d(labels[held], labels[~held]):  # a large test share must not take a whole class
        held[groups == groups[np.argmax(labels == label)]] = False
    return np.flatnonzero(~held), np.flatnonzero(held)


def _groups_by_class(table: Table) -> np.ndarray:
    classes = len(table.classes)
    return np.bincount(pd.unique(table.groups * classes + table.labels) % classes, minlength=classes)


def _folds(table: Table, train: np.ndarray, count: int, seed: int, repeat: int) -> list[Fold]:
    shares, random = np.full(count, 1 / count), np.random.default_rng([seed, 1 + repeat])
    parts = deal(table.labels[train], table.groups[train], shares, random)
    return [Fold(repeat, number, train[parts != number], train[parts == number]) for number in range(count)]


def _chain(
    times: np.ndarray, groups: np.ndarray, rows: np.ndarray, shares: np.ndarray
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Cuts the rows at each share of their number. For each cut: the rows before it, and those up to the next.

    Groups are cut likewise, in order of their mean time. A row is used only where its time and its group agree.
    """
    moment = np.unique(times[rows], return_inverse=True)[1]
    period = _blocks(moment, shares)
    group = np.unique(groups[rows], return_inverse=True)[1]
    mean_moment = np.bincount(group, moment) / np.bincount(group)
    if (mean_moment[group] == moment).all():  # no group lasts, so time alone decides
        cohort = period
    else:
        cohort = _blocks(np.argsort(np.argsort(mean_moment, kind="stable"))[group], shares)
    # A cohort is scored once, on its rows from its own period onwards.
    return [
        (rows[(period < block) & (cohort < block)], rows[(period >= block) & (cohort == block)])
        for block in range(1, len(shares) + 1)
    ]


def _blocks(ranks: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Each row's block. Rows of one rank share a block, and every block has a rank if there are enough."""
    reached = np.cumsum(np.bincount(ranks))
    cuts: list[int] = []
    for place, share in enumerate(shares):
        nearest = int(np.abs(reached - share * len(ranks)).argmin())
        latest = len(reached) - 1 - (len(shares) - place)
        cuts.append(max(min(nearest, latest), cuts[-1] + 1 if cuts else 0))
    return np.searchsorted(cuts, ranks)


def _too_few(table: Table, rows: np.ndarray, purpose: str, fix: str) -> UserError:
    have, fixes = counted(len(rows), "row"), ["Add rows", fix]
    if (groups := len(np.unique(table.groups[rows]))) < len(rows):
        have += f" in {counted(groups, 'group')}"
        fixes.append("check data.group and data.duplicates")
    if table.times is not None:
        have += f" at {counted(len(np.unique(table.times[rows])), 'time')}"
        fixes.append("check data.time")
    return UserError(f"There are too few rows {purpose}: {have}. {', or '.join(fixes)}.")


def _describe(table: Table, split: Split) -> str:
    repeats = split.folds[-1].repeat + 1
    folds = len(split.folds) // repeats
    if table.times is None:
        test = "a stratified sample"
        rest = f"{folds} stratified folds" + (f", drawn {repeats} times" if repeats > 1 else "")
    else:
        test, rest = "the latest", f"{folds} folds in order of time, each scored by a model of earlier rows"
    test = test if table.given_test is None else "those of the test file"
    together = "; rows that are identical or share a group stay together" if np.bincount(table.groups).max() > 1 else ""
    if not len(split.test):
        return f"There are no test rows, and all rows form {rest}{together}."
    return f"The test rows are {test}, and the training rows form {rest}{together}."


def _unmeasured_classes(table: Table, split: Split) -> list[Finding]:
    def present(rows: np.ndarray) -> np.ndarray:
        return np.bincount(table.labels[rows], minlength=len(table.classes)) > 0

    trained = present(split.train)
    scored = np.any([present(fold.scored) for fold in split.folds], axis=0)
    learnable = np.any([present(fold.scored) & present(fold.fit) for fold in split.folds], axis=0)
    many = np.bincount(table.labels, minlength=len(table.classes)) > 1
    untested = ~present(split.test) & bool(len(split.test))
    findings = []
    for lacking, message, doubt in (
        (~trained, "No training row is of {}, so no model in the comparison can predict it.", True),
        (trained & ~scored, "No fold scores a row of {}, so its cross-validated recall is not measured.", True),
        (scored & ~learnable & many, "No fold both learns and scores {}, whose rows share a group or a time.", True),
        (untested, "No test row is of {}, so the test score says nothing about it.", False),
    ):
        if names := [repr(table.classes[index]) for index in np.flatnonzero(lacking)]:
            classes = f"{'class' if len(names) == 1 else 'any of the classes'} {listed(names)}"
            findings.append(Finding("rare_class", None, message.format(classes), doubt))
    return findings


def _findings(table: Table, split: Split, settings: SplitSettings) -> list[Finding]:
    """What this split cannot measure."""
    findings = _unmeasured_classes(table, split)
    if unused := len(table.labels) - len(split.train) - len(split.test):
        message = f"To keep both groups and times apart, the comparison leaves out {counted(unused, 'row')}."
        findings.append(Finding("split", None, message, doubt=unused > len(table.labels) / 5))
    if table.times is not None and settings.repeats > 1:
        findings.append(Finding("split", None, "Time allows one order of folds, so it is not repeated."))
    if (count := split.folds[-1].number + 1) < settings.folds:
        findings.append(Finding("split", None, f"There are only {count} groups to train on, so each is a fold."))
    if table.given_test is None and 0 < (count := _few_groups(table.groups[split.test])) < FEW_TEST_GROUPS:
        message = f"The test rows are of only {counted(count, 'group')}, so their score says little about other groups."
        findings.append(Finding("split", None, f"{message} With split.test_size=0, every group is cross-validated."))
    return findings
