"""Over several data sets: which settings, cells, models and remedies rank best."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import product
from statistics import mean
from typing import NamedTuple

import numpy as np

from evenhand.report.sweep.jobs import Sweep
from evenhand.report.sweep.statistics import PairTest, RankTest, pair_tests, rank_test, tables_needed
from evenhand.report.wording import Point, candidate_name, joined
from evenhand.settings import BASELINE, NO_REMEDY, TUNED

MOST_CELLS = 12  # with more, a few data sets can tell none apart, so only models and remedies are ranked

Scores = dict[str, list[float]]  # a method's score on each data set


class _Compared(NamedTuple):
    noun: str
    basis: str
    scores: Scores


@dataclass(frozen=True)
class Ranking:
    sweep: Sweep
    noun: str  # what is ranked
    name: str  # for files
    basis: str  # what the scores are
    scores: Scores
    best: list[float]  # on each data set
    ranks: dict[str, float]  # each method's average, best first
    test: RankTest
    pairs: list[PairTest]
    holm: str
    point: Point


def rankings(sweep: Sweep) -> list[Ranking]:
    settings = _on_every_table(sweep, [(job.label(sweep.choices), job.table, sweep.score(job)) for job in sweep.jobs])
    parts = sweep.by_metric()
    jobs = [(sweep, "settings", "Each score is the champion's expected score.", settings)]
    cells = [(part, *comparison) for part in parts for comparison in _cell_comparisons(part)]
    # Whoever varies the metric wants the ranks by each, and the champions' macro F1 is an aside.
    compared = jobs + cells if len(parts) == 1 else cells + jobs
    return [
        _ranking(part, noun, basis, scores, one_metric=len(parts) == 1)
        for part, noun, basis, scores in compared
        if len(scores) > 1 and len(part.tables) > 1
    ]


def _on_every_table(sweep: Sweep, found: list[tuple[str, str, float]]) -> Scores:
    """Seeds are averaged first: they are not further data sets. A method that missed a data set cannot be ranked."""
    scores: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for method, table, value in found:
        scores[method][table].append(value)
    tables = sweep.tables
    return {method: [mean(own[table]) for table in tables] for method, own in scores.items() if len(own) == len(tables)}


def _cell_comparisons(sweep: Sweep) -> list[_Compared]:
    """The baseline is left out: losing everywhere, it would make any test significant."""
    entries = [
        (cell, job.table, cell.scores[sweep.metric])
        for job in sweep.jobs
        for cell in job.cells
        if cell.family not in (BASELINE, TUNED) and not np.isnan(cell.scores[sweep.metric])
    ]
    cells = _on_every_table(sweep, [(cell.name, table, value) for cell, table, value in entries])
    ranked = [cell for cell, _, _ in entries if cell.name in cells]
    models = list(dict.fromkeys(cell.model for cell in ranked))
    remedies = list(dict.fromkeys(cell.remedy for cell in ranked))
    apart = [_by_model(cells, models, remedies), _by_remedy(cells, models, remedies)]
    if len(cells) > MOST_CELLS:
        return apart
    return [
        _Compared("cells", "Each score is out of fold.", cells),
        *(apart if min(len(models), len(remedies)) > 1 else []),
    ]


def _by_model(cells: Scores, models: list[str], remedies: list[str]) -> _Compared:
    shared = [remedy for remedy in remedies if all(candidate_name(model, remedy) in cells for model in models)]
    basis = f"and a mean over {joined(shared)}"
    if NO_REMEDY in shared:
        shared, basis = [NO_REMEDY], "with no remedy"
    scores = {model: _mean(cells, [model], shared) for model in models if shared}
    return _Compared("models", f"Each score is out of fold, {basis}.", scores)


def _by_remedy(cells: Scores, models: list[str], remedies: list[str]) -> _Compared:
    complete = [model for model in models if all(candidate_name(model, remedy) in cells for remedy in remedies)]
    scores = {remedy: _mean(cells, complete, [remedy]) for remedy in remedies if complete}
    return _Compared("remedies", f"Each score is out of fold, and a mean over {joined(complete)}.", scores)


def _mean(cells: Scores, models: list[str], remedies: list[str]) -> list[float]:
    return np.mean([cells[candidate_name(*pair)] for pair in product(models, remedies)], axis=0).tolist()


def _ranking(sweep: Sweep, noun: str, basis: str, scores: Scores, one_metric: bool) -> Ranking:
    merits = {method: sweep.sign * np.round(own, 10) for method, own in scores.items()}
    test = rank_test(np.column_stack(list(merits.values())))
    ranks = dict(sorted(zip(merits, test.ranks.tolist(), strict=True), key=lambda method: method[1]))
    pairs = pair_tests({method: merits[method] for method in ranks})
    holm, point = _holm(pairs, len(sweep.tables)), _point(noun, ranks, test, len(sweep.tables))
    claim = point.claim if one_metric else f"By {sweep.metric_name}: {point.claim}"
    return Ranking(
        sweep=sweep,
        noun=noun,
        name=noun if one_metric else f"{noun}_{sweep.metric}",
        basis=basis,
        scores={method: (sweep.sign * own).tolist() for method, own in merits.items()},
        best=(sweep.sign * np.max(list(merits.values()), axis=0)).tolist(),
        ranks=ranks,
        test=test,
        pairs=pairs,
        holm=holm,
        point=Point(claim, f"{point.detail} {holm}".strip()),
    )


def _holm(pairs: list[PairTest], tables: int) -> str:
    if len(pairs) == 1:
        return ""  # Wilcoxon's was the only test
    if tables < (needed := tables_needed(len(pairs))):
        return f"Wilcoxon-Holm needs {needed} data sets or more to tell any of {len(pairs)} pairs apart."
    apart = [f"{pair.first} from {pair.second}" for pair in pairs if pair.significant]
    return f"Wilcoxon-Holm separates {joined(apart)}." if apart else "Wilcoxon-Holm tells no pair apart."


def _point(noun: str, ranks: dict[str, float], test: RankTest, tables: int) -> Point:
    top = min(ranks.values())
    leaders = [method for method, rank in ranks.items() if rank == top]
    verb = "has" if len(leaders) == 1 else "share"
    claim = f"Of {len(ranks)} {noun}, {joined(leaders)} {verb} the best average rank, {top:.2f}."
    if not test.significant:
        return Point(claim, f"But {tables} data sets do not show that the {noun} differ ({test}).")
    detail = f"Over {tables} data sets the {noun} differ ({test})."
    if len(ranks) == 2:
        return Point(claim, detail)
    behind = [method for method, rank in ranks.items() if rank - top >= test.critical_difference]
    bar = f"the critical difference of {test.critical_difference:.2f}"
    if not behind:
        return Point(claim, f"{detail} But no two are apart by {bar}.")
    return Point(claim, f"{detail} Behind the leader by {bar} or more: {joined(behind)}.")
