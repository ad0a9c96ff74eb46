"""What each varied setting did to the champion's expected score."""

from collections import defaultdict
from collections.abc import Iterator
from math import isnan
from statistics import mean, stdev

from evenhand.findings import counted
from evenhand.report.results import Row
from evenhand.report.sweep.jobs import SEED, Job, Sweep
from evenhand.report.wording import Point, interval, score


def conclusion(sweep: Sweep) -> Iterator[Point]:
    """Scores on different data sets are not comparable, so with several the ranks draw the conclusion."""
    if len(sweep.tables) > 1 or not sweep.choices:
        return
    groups = defaultdict(list)
    for job in sweep.jobs:
        groups[job.label(sweep.choices)].append(job)
    label, jobs = max(groups.items(), key=lambda group: sweep.sign * mean(map(sweep.score, group[1])))
    value = score(mean(map(sweep.score, jobs)))
    spread = f"95% interval {interval(jobs[0].expected, sweep.metric)}"
    spread = f"the mean of {len(jobs)} seeds" if len(jobs) > 1 else spread
    equals = sum(score(mean(map(sweep.score, own))) == value for own in groups.values()) - 1
    level = f", level with {counted(equals, 'other')}" if equals else ""
    yield Point(
        f"The best result came from {label}{level}.",
        f"Its champion's expected {sweep.metric_name} is {value} ({spread}).",
    )


def setting_effects(sweep: Sweep) -> list[Row]:
    """The largest effect first."""
    effects = [_effect(sweep, key) for key in sweep.keys if key == SEED or key in sweep.choices]
    return sorted(filter(None, effects), key=lambda effect: -effect["range"])


def _matched(sweep: Sweep, key: str) -> list[list[Job]]:
    """Sets of jobs that differ in `key` alone. A set that lost a job is left out, or it would tilt the means."""
    sets = defaultdict(list)
    for job in sweep.jobs:
        sets[job.label(set(sweep.keys) - {key})].append(job)
    values = {job.varied[key] for job in sweep.jobs}
    return [jobs for jobs in sets.values() if {job.varied[key] for job in jobs} == values and len(values) > 1]


def _effect(sweep: Sweep, key: str) -> Row | None:
    sets = _matched(sweep, key)
    if not sets:
        return None
    jobs = [job for own in sets for job in own]
    values = list(dict.fromkeys(job.varied[key] for job in jobs))
    means = {value: mean(sweep.score(job) for job in jobs if job.varied[key] == value) for value in values}
    rows = [{"value": value, "score": means[value], "kind": "mean", "job": "mean"} for value in values]
    rows += [_job_row(sweep, key, job, with_interval=len(sets) == 1) for job in jobs]
    cells = _own_cells(sweep, key, sets)
    point = _seed_point(sweep, sets) if key == SEED else _choice_point(sweep, key, means, jobs)
    return {
        "key": key,
        "range": max(means.values()) - min(means.values()),
        "point": Point(point.claim, f"{point.detail} {_best_own_cell(sweep, cells)}".strip()),
        "rows": rows,
        "alone": len(sets) == 1,
        "cells": cells,
    }


def _job_row(sweep: Sweep, key: str, job: Job, with_interval: bool) -> Row:
    ends = {end: job.expected[f"{sweep.metric}_{end}"] for end in ("low", "high") if with_interval}
    return {"value": job.varied[key], "score": sweep.score(job), "kind": "job", "job": job.label(sweep.keys), **ends}


def _seed_point(sweep: Sweep, sets: list[list[Job]]) -> Point:
    scores = [[sweep.score(job) for job in jobs] for jobs in sets]
    spread = mean(stdev(own) ** 2 for own in scores) ** 0.5
    claim = f"From seed to seed, expected {sweep.metric_name} has a standard deviation of {score(spread)}."
    if len(sets) > 1:
        return Point(claim, f"That is pooled over {len(sets)} sets of {len(scores[0])} jobs that differ in seed alone.")
    own = scores[0]
    return Point(
        claim,
        f"Over {len(own)} seeds it runs from {score(min(own))} to {score(max(own))}, around {score(mean(own))}. "
        "Report the mean: the best seed is luck.",
    )


def _choice_point(sweep: Sweep, key: str, means: dict[str, float], jobs: list[Job]) -> Point:
    worst, *_, best = sorted(means, key=lambda value: sweep.sign * means[value])
    gap = abs(means[best] - means[worst])
    if round(gap, 3) == 0:
        return Point(f"{key} made no difference to the champion's expected {sweep.metric_name}.")
    course = f"from {score(means[worst])} with {worst} to {score(means[best])} with {best}"
    if len(sweep.tables) > 1:
        detail = f"It goes {course}. One data set can sway such a mean, so trust the ranks."
        return Point(f"{key} moves the mean expected {sweep.metric_name} by {score(gap)}.", detail)
    noise = mean(job.expected[f"{sweep.metric}_high"] - job.expected[f"{sweep.metric}_low"] for job in jobs) / 2
    claim, size = (f"{key} mattered.", "more") if gap > noise else (f"{key} mattered little to the champion.", "less")
    return Point(
        claim,
        f"Expected {sweep.metric_name} goes {course}, a gap of {score(gap)}. "
        f"That is {size} than one job's margin of error, ±{score(noise)}.",
    )


def _best_own_cell(sweep: Sweep, cells: list[Row]) -> str:
    if not cells:
        return ""
    best = max(cells, key=lambda row: sweep.sign * row["score"])
    worst = min((row for row in cells if row["cell"] == best["cell"]), key=lambda row: sweep.sign * row["score"])
    if score(best["score"]) == score(worst["score"]):
        return f"On its own, {best['cell']} stays at {score(best['score'])}."
    start, end = (f"{score(row['score'])} with {row['value']}" for row in (worst, best))
    return f"On its own, {best['cell']} goes from {start} to {end}."


def _own_cells(sweep: Sweep, key: str, sets: list[list[Job]]) -> list[Row]:
    """A parameter's effect on its own model or remedy, which a champion made of others would hide."""
    group, _, rest = key.partition(".")
    if group not in ("model", "remedy"):
        return []
    scores = defaultdict(list)
    for job in (job for jobs in sets for job in jobs):
        for cell in job.cells:
            if getattr(cell, group) == rest.partition(".")[0] and not isnan(cell.scores[sweep.metric]):
                scores[cell.name, job.varied[key]].append(cell.scores[sweep.metric])
    return [
        {"cell": cell, "value": value, "score": mean(own)}
        for (cell, value), own in scores.items()
        if len(own) >= len(sets)
    ]
