"""Tries each suspect, and changes the table's groups or times where a random split would flatter."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from evenhand.errors import UserError
from evenhand.findings import Finding, listed
from evenhand.stage_settings import SplitStage
from evenhand.table.dependence.clocks import suspected_clocks
from evenhand.table.dependence.clues import Clue, gather_clues
from evenhand.table.dependence.entities import suspected_entities
from evenhand.table.dependence.evidence import Scores, flattery
from evenhand.table.dependence.pairs import Suspect
from evenhand.table.grouping import joined, own_groups, row_patterns
from evenhand.table.kinds import Column
from evenhand.table.splitting import split_rows, training_rows
from evenhand.table.table import Table

FEWEST_ROWS = 50


@dataclass(frozen=True)
class Dependence:
    table: Table
    identifiers: tuple[str, ...] = ()  # features that only name an entity, and so tell nothing about a new one
    findings: list[Finding] = field(default_factory=list)


def find_dependence(
    table: Table, features: Mapping[str, Column], identifiers: Mapping[str, Column], division: SplitStage
) -> Dependence:
    """`identifiers` are no features, but may still tell a row's entity or time."""
    # Exact copies have a rule of their own, so the search sees one row of each.
    patterns = row_patterns({name: column.values for name, column in features.items()})
    rows = np.unique(patterns, return_index=True)[1]
    if len(rows) < FEWEST_ROWS:
        return Dependence(table)
    random = np.random.default_rng([division.seed, 2])
    clues = gather_clues(features, identifiers, rows, random)
    search, found = _Search(clues, patterns, rows, division, random), Dependence(table)
    suspects = suspected_entities(clues, random) + suspected_clocks(clues, random)
    # Each is judged with the groups found so far kept whole: customers may repeat, and labels also run in time.
    for suspect in sorted(suspects, key=lambda suspect: suspect.last_resort):
        if found.table.times is None and (scores := search.judge(found.table, suspect)):
            findings = [*found.findings, _finding(suspect, scores, clues)]
            found = Dependence(search.cautious(found.table, suspect), found.identifiers + suspect.identifiers, findings)
    return found


@dataclass(frozen=True)
class _Search:
    clues: list[Clue]
    patterns: np.ndarray  # for each of the table's rows, its place in `rows`
    rows: np.ndarray
    division: SplitStage
    random: np.random.Generator

    def judge(self, table: Table, suspect: Suspect) -> Scores | None:
        """On the rows that are for training whichever way it is decided."""
        cautious = self.cautious(table, suspect)
        labels = np.where(self._training(table) & self._training(cautious), table.labels[self.rows], -1)
        scores = flattery(suspect, self.clues, labels, table.groups[self.rows], self.random)
        return scores if scores and self._can_split(cautious) else None

    def cautious(self, table: Table, suspect: Suspect) -> Table:
        codes = suspect.codes[self.patterns]
        if suspect.in_time:
            return replace(table, times=codes, time_column=next(iter(suspect.columns), None))
        return replace(table, groups=joined(table.groups, own_groups(codes)), group_columns=suspect.columns)

    def _training(self, table: Table) -> np.ndarray:
        training = np.zeros(len(table.labels), bool)
        training[training_rows(table, self.division.split, self.division.seed)] = True
        return training[self.rows]

    def _can_split(self, table: Table) -> bool:
        try:
            split_rows(table, self.division.split, self.division.seed)
        except UserError:
            return False
        return np.bincount(table.groups).max() <= len(table.groups) / 4  # entities of two kinds can chain into one


def _finding(suspect: Suspect, scores: Scores, clues: list[Clue]) -> Finding:
    if suspect.in_time:
        units, outcome = "periods", "models are scored only on rows later than those they learned from"
    else:
        count = len(np.unique(suspect.codes[suspect.codes >= 0]))
        units, outcome = "groups", f"each of these {count:,} groups stays on one side of every split"
    message = (
        f"{_as_copies(suspect, clues) or suspect.claim}. A quick model's macro-F1 is {scores.at_random:.2f} on rows "
        f"held out at random, but {scores.kept_apart:.2f} on {units} that it has not seen. So {outcome}. "
        f"If new rows will come from the same {units} as these, set data.independent=true."
    )
    return Finding("dependence", next(iter(suspect.columns), None), message, doubt=True)


def _as_copies(suspect: Suspect, clues: list[Clue]) -> str | None:
    """Where partners agree in most columns, the few in which they differ say more than the one that gave them away."""
    rows, partners = suspect.pairs.rows, suspect.pairs.partners
    differing = [repr(clue.name) for clue in clues if np.mean(clue.codes[rows] != clue.codes[partners]) > 0.3]
    if suspect.in_time or suspect.identifiers or not 0 < len(differing) <= len(clues) / 3:
        return None
    return f"Many rows repeat another in all but {listed(differing)}"
