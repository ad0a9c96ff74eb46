"""The classes' shares among the rows that the model will meet, where those differ from the training rows'."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import ndtri

from evenhand.errors import UserError, suggest
from evenhand.findings import Finding, listed
from evenhand.settings import Share
from evenhand.table.table import Table

ROUNDING = 0.02  # shares given for every class may miss a sum of 1 by this much
BY_LUCK = 0.01  # how often two tables from one source are taken to differ, at most
LEAST_CHANGE = 1.15  # a smaller factor between two shares changes no decision


@dataclass(frozen=True)
class Shares:
    values: np.ndarray  # by class
    source: Literal["prevalence", "test"]
    finding: Finding

    def weights(self, truth: np.ndarray) -> np.ndarray:
        """A weight for each row, 1 on average, under which the classes among them have these shares."""
        weights = self.values[truth] / np.bincount(truth)[truth]
        return weights / weights.mean()


def real_shares(table: Table, prevalence: Sequence[Share]) -> Shares | None:
    """Those of `data.prevalence`, or else of a test table that clearly differs. Only its class counts are read."""
    tested = np.zeros(len(table.labels), bool) if table.given_test is None else table.given_test
    trained = np.bincount(table.labels[~tested], minlength=len(table.classes))
    if prevalence:
        values = _stated(prevalence, table.classes, trained)
        message = f"Probabilities, rules and scores follow data.prevalence: {_changes(table, trained, values)}."
        return Shares(values, "prevalence", Finding("shares", None, message))
    if not tested.any() or not _clearly_differ(table, tested):
        return None
    counts = np.bincount(table.labels[tested], minlength=len(table.classes))
    # A class that the test table lacks is rare there, but not impossible.
    counts = np.where(counts, counts, np.minimum(0.5, trained / trained.sum() * counts.sum()))
    values = counts / counts.sum()
    message = (
        f"The test table has other class shares: {_changes(table, trained, values)}. Probabilities, rules and scores "
        "follow the test table's. If new rows will have other shares, set data.prevalence."
    )
    return Shares(values, "test", Finding("shares", None, message, doubt=True))


def _stated(prevalence: Sequence[Share], classes: list[str], trained: np.ndarray) -> np.ndarray:
    """The classes that are not named divide the rest as they do in the table."""
    values = np.zeros(len(classes))
    for item in prevalence:
        label = item.label.strip()
        if label not in classes:
            raise UserError(f"`data.prevalence` names {label!r}, which is not a class. {suggest(label, classes)}")
        if values[classes.index(label)]:
            raise UserError(f"`data.prevalence` names {label!r} twice. Keep one.")
        values[classes.index(label)] = item.share
    total, unnamed = values.sum(), np.maximum(trained, 1) * (values == 0)
    if not unnamed.any():
        if abs(total - 1) > ROUNDING:
            raise UserError(f"`data.prevalence` names every class, so its shares must add up to 1, not {total:g}.")
        return values / total
    if total > 1 - 1e-9:
        left = listed([repr(classes[at]) for at in np.flatnonzero(unnamed)])
        raise UserError(f"The shares in `data.prevalence` add up to {total:g}, which leaves none for {left}.")
    return values + (1 - total) * unnamed / unnamed.sum()


def _clearly_differ(table: Table, tested: np.ndarray) -> bool:
    """Whether some class's share differs by a factor that matters, and by more than the luck of the groups."""
    (first, first_error), (second, second_error) = (_measured(table, side) for side in (~tested, tested))
    pooled = np.bincount(table.labels, minlength=len(table.classes)) / len(tested)
    by_rows = pooled * (1 - pooled) * (1 / tested.sum() + 1 / (~tested).sum())
    error = np.sqrt(np.maximum(by_rows, first_error + second_error))
    gap = np.abs(first - second) - 1 / min(tested.sum(), (~tested).sum())  # one stray row is never enough
    large = np.maximum(first, second) > LEAST_CHANGE * np.minimum(first, second)
    return bool((large & (gap > -ndtri(BY_LUCK / 2 / len(table.classes)) * error)).any())


def _measured(table: Table, side: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each class's share, and its variance from the groups' counts."""
    classes, labels = len(table.classes), table.labels[side]
    _, group, sizes = np.unique(table.groups[side], return_inverse=True, return_counts=True)
    pairs, counts = np.unique(group * classes + labels, return_counts=True)
    shares = np.bincount(labels, minlength=classes) / len(labels)
    own, cross = (np.bincount(pairs % classes, counts * by, classes) for by in (counts, sizes[pairs // classes]))
    return shares, (own - 2 * shares * cross + shares**2 * (sizes @ sizes)) / len(labels) ** 2


def _changes(table: Table, trained: np.ndarray, real: np.ndarray) -> str:
    before = trained / trained.sum()
    at = int(np.abs(np.log((real + 1e-9) / (before + 1e-9))).argmax())
    return (
        f"{table.classes[at]!r} is {100 * real[at]:.3g}% of new rows and {100 * before[at]:.3g}% of the training table"
    )
