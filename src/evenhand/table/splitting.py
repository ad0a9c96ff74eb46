"""Test rows and folds: stratified, or in order of time, and never dividing a group."""

from dataclasses import replace

import numpy as np

from evenhand.errors import UserError
from evenhand.findings import Finding, counted, listed
from evenhand.settings import SplitSettings
from evenhand.table.stratifying import deal
from evenhand.table.table import Fold, Split, Table

FEWEST_TO_TEST = 3  # a class with fewer rows, or fewer groups, needs them all for learning


def split_rows(table: Table, settings: SplitSettings, seed: int) -> Split:
    everything = np.arange(len(table.labels))
    if table.given_test is not None:
        train, test = np.flatnonzero(~table.given_test), np.flatnonzero(table.given_test)
    elif not settings.test_size:
        train, test = everything, everything[:0]
    elif table.times is not None:
        [(train, test)] = _chain(table.times, table.groups, everything, np.array([1 - settings.test_size]))
    else:
        train, test = _hold_out(table, settings.test_size, np.random.default_rng([seed, 0]))
    if (settings.test_size and not len(test)) or not len(train):
        raise _too_few(table, everything, "to set test rows aside", "change split.test_size")
    if table.times is None:
        folds = [fold for repeat in range(settings.repeats) for fold in _folds(table, train, settings, seed, repeat)]
    else:  # time allows one order only, so there is nothing to repeat
        shares = np.arange(1, settings.folds + 1) / (settings.folds + 1)
        folds = [
            Fold(0, number, *sides) for number, sides in enumerate(_chain(table.times, table.groups, train, shares))
        ]
    if not all(len(fold.fit) and len(fold.scored) for fold in folds):
        raise _too_few(table, train, f"in training for {settings.folds} folds", "lower split.folds")
    split = Split(train, test, folds)
    return replace(split, method=describe_split(table, split), findings=tuple(split_findings(table, split, settings)))


def _hold_out(table: Table, share: float, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    labels, groups = table.labels, table.groups
    free = np.flatnonzero(~np.isin(groups, groups[_groups_by_class(table)[labels] < FEWEST_TO_TEST]))
    held = np.zeros(len(labels), bool)
    if len(free):
        held[free] = deal(labels[free], groups[free], np.array([1 - share, share]), random) == 1
    for label in np.setdiff1d(labels[held], labels[~held]):  # a large test share must not take a whole class
        held[groups == groups[np.argmax(labels == label)]] = False
    return np.flatnonzero(~held), np.flatnonzero(held)


def _groups_by_class(table: Table) -> np.ndarray:
    classes = len(table.classes)
    return np.bincount(np.unique(table.groups * classes + table.labels) % classes, minlength=classes)


def _folds(table: Table, train: np.ndarray, settings: SplitSettings, seed: int, repeat: int) -> list[Fold]:
    shares, random = np.full(settings.folds, 1 / settings.folds), np.random.default_rng([seed, 1 + repeat])
    parts = deal(table.labels[train], table.groups[train], shares, random)
    return [Fold(repeat, number, train[parts != number], train[parts == number]) for number in range(settings.folds)]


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


def describe_split(table: Table, split: Split) -> str:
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


def split_findings(table: Table, split: Split, settings: SplitSettings) -> list[Finding]:
    """What this split cannot measure."""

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
    if unused := len(table.labels) - len(split.train) - len(split.test):
        message = f"To keep both groups and times apart, the comparison leaves out {counted(unused, 'row')}."
        findings.append(Finding("split", None, message, doubt=unused > len(table.labels) / 5))
    if table.times is not None and settings.repeats > 1:
        findings.append(Finding("split", None, "With data.time there is one order of folds, so it is not repeated."))
    return findings
