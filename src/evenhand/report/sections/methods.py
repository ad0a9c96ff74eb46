"""Textbook comparisons, each present only if its models were run."""

from collections import Counter

import numpy as np

from evenhand.comparing.grid import Cell
from evenhand.findings import counted
from evenhand.report.candidates import Candidate
from evenhand.report.results import Results, Row
from evenhand.report.wording import Point, percent, score
from evenhand.scoring.metrics import confusion
from evenhand.scoring.metrics import summarise as scores_of
from evenhand.scoring.ranking import margins
from evenhand.settings import NO_REMEDY, TUNED

SCHEMES = {
    "softmax": "Softmax",
    "ovr_logistic": "One-vs-rest",
    "ovr_hinge": "One-vs-rest",
    "ovo_logistic": "One-vs-one",
    "ovo_hinge": "One-vs-one",
}
MARGIN_BINS = 24


def summarise(results: Results) -> Row:
    parts = {"reductions": _reductions, "losses": _losses, "growth": _growth, "descent": _descent}
    return {name: found for name, part in parts.items() if (found := part(results))}


def _alike(results: Results, models: list[str]) -> list[Candidate]:
    """These models under one remedy, so that only the method differs: the one most have, `none` if it can be."""
    cells = [cell for model in models for cell in results.finished if cell.model == model]
    shared = Counter(cell.remedy for cell in cells)
    remedy = max(shared, key=lambda name: (shared[name], name == NO_REMEDY), default=None)
    return [cell for cell in cells if cell.remedy == remedy]


def _showing(results: Results, working: str) -> list[Candidate]:
    """Those whose learner showed this of its workings."""
    details = results.grid.details
    return [cell for cell in results.finished if working in details.get(cell.key, {}) and cell.family != TUNED]


def _first_fold(results: Results, cell: Cell) -> tuple[np.ndarray, np.ndarray]:
    """The scores of the first fold's held-out rows, and their classes."""
    truth = results.grid.first_fold.truth
    return results.grid.scores[cell.pair][: len(truth)], truth


def _reductions(results: Results) -> Row | None:
    cells = _alike(results, list(SCHEMES))
    if all(cell.model == "softmax" for cell in cells):
        return None
    classes = len(results.labels)
    if classes == 2:
        detail = "With two classes every scheme comes down to one binary classifier."
    else:
        detail = (
            f"For {classes} classes, softmax fits one model, one-vs-rest fits {classes} binary classifiers on all the "
            f"rows, and one-vs-one fits {classes * (classes - 1) // 2:,}, each on the rows of two classes."
        )
    best, worst = min(cells, key=results.finished.index), max(cells, key=results.finished.index)
    first, last = score(best.scores[results.metric]), score(worst.scores[results.metric])
    claim = f"Their {results.metric_name} runs from {first} for {best.model} to {last} for {worst.model}."
    if first == last:
        claim = f"The {results.metric_name} is {first}{' for each' if len(cells) > 1 else ''}."
    return {"point": Point(claim, detail), "cells": cells, "schemes": SCHEMES}


def _losses(results: Results) -> Row | None:
    # One-vs-one's scores are counts of votes, which have no margin to show.
    cells = _alike(results, ["ovr_hinge", "ovr_logistic", "softmax"])[:2]
    if len(cells) < 2 or cells[0].model != "ovr_hinge":
        return None
    hinge, logistic = (score(cell.scores["error_rate"]) for cell in cells)
    trained = {cell.name: cell for cell in results.grid.cells}
    found = {cell.model: _margins(results, trained[cell.key]) for cell in cells}
    point = Point(
        f"The zero-one error is {hinge} with the hinge loss and {logistic} with cross-entropy.",
        "Neither model minimises that error, which has no slope to follow. The hinge stops caring about a row once its "
        "margin reaches 1, while cross-entropy always wants more. On the first fold, "
        f"{percent(float(np.mean(found['ovr_hinge'] >= 1)))} of the held-out rows have a margin of 1 or more "
        "under the hinge.",
    )
    return {"point": point, "cells": cells, "margins": _histograms(found)}


def _margins(results: Results, cell: Cell) -> np.ndarray:
    scores, truth = _first_fold(results, cell)
    if cell.kind == "probability":
        scores = np.log(np.maximum(scores, 1e-12))
        scores = scores - scores[:, ::-1] if scores.shape[1] == 2 else scores
    return margins(scores, truth)


def _histograms(found: dict[str, np.ndarray]) -> list[Row]:
    """Zero is an edge, so that no bar mixes right and wrong rows. The end bars take in the tails."""
    low, high = np.quantile(np.concatenate(list(found.values())), [0.005, 0.98])
    low, high = min(low, -1), max(high, 2)
    step = (high - low) / MARGIN_BINS
    edges = np.arange(np.floor(low / step), np.ceil(high / step) + 1) * step
    rows = []
    for model, own in found.items():
        shares = np.histogram(np.clip(own, edges[0], edges[-1]), edges)[0] / len(own)
        steps = zip(edges, [*shares, shares[-1]], strict=True)
        rows += [{"model": model, "margin": edge, "share": share} for edge, share in steps]
    return rows


def _growth(results: Results) -> Row | None:
    grown = {cell.model: results.grid.details[cell.key]["growth"] for cell in _showing(results, "growth")}
    if not grown:
        return None
    rows = [{"model": model, **point} for model in sorted(grown) for point in grown[model]]
    best = max(grown, key=lambda model: grown[model][-1]["f1_macro"])
    first, last = grown[best][0], grown[best][-1]
    claim = (
        f"With {counted(last['members'], 'member')}, {best} reaches a macro F1 of {score(last['f1_macro'])}; "
        f"its first member alone scores {score(first['f1_macro'])}."
    )
    detail = (
        "Bagging averages deep trees grown apart, which cancels their noise. "
        "Boosting adds small trees in turn, each aimed at the mistakes so far."
    )
    tree = next((cell for cell in results.grid.scored if cell.pair == ("tree", NO_REMEDY)), None)
    single = None
    if tree:  # scored on the fold that the ensembles were, not taken from the leaderboard
        scores, truth = _first_fold(results, tree)
        single = scores_of(confusion(truth, scores.argmax(axis=1), len(results.labels)))["f1_macro"]
        detail = f"A single tree scores {score(single)} on the same fold. {detail}"
    return {"point": Point(claim, detail), "rows": rows, "tree": single}


def _descent(results: Results) -> Row | None:
    points, rows = [], []
    for cell in _alike(results, sorted({cell.model for cell in _showing(results, "loss_curve")})):
        details = results.grid.details[cell.key]
        losses = details["loss_curve"]
        points.append(_stop(cell.name, losses, details["max_epochs"]))
        rows += [
            {"model": cell.model, "epoch": epoch, "loss": loss, "last": epoch == len(losses)}
            for epoch, loss in enumerate(losses, 1)
        ]
    return {"points": points, "rows": rows} if points else None


def _stop(name: str, losses: list[float], most: int) -> Point:
    course = f"Its training loss went from {score(losses[0])} to {score(losses[-1])}."
    if len(losses) < most:
        return Point(f"{name} stopped early, after {len(losses)} of {most} epochs.", course)
    return Point(f"{name} ran to its limit of {counted(most, 'epoch')}.", f"{course} A higher max_iter may help.")
