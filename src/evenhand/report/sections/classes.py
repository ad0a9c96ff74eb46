"""The champion, one class at a time, on rows that took no part in choosing it."""

from collections.abc import Iterator

import numpy as np

from evenhand.report.results import Results, Row
from evenhand.report.sections.leaderboard import confusion_entries
from evenhand.report.wording import Point, percent, quoted, score
from evenhand.scoring.metrics import Tally
from evenhand.scoring.ranking import reliability

CURVE_POINTS = 50
MOST_CURVES = 60  # keeps the page small when there are hundreds of classes
FEATURED = 6  # as many lines as colours can tell apart
MISTAKES_SHOWN = 10


def summarise(results: Results) -> Row:
    expected = results.verdict.expected.predictions
    truth, probabilities = expected.truth, expected.probabilities
    weakest = sorted(results.classes, key=lambda row: row["f1"])[:MOST_CURVES]
    curves = [_curves(row, probabilities[:, row["number"]], truth == row["number"], results) for row in weakest]
    names = [results.labels[at] for at in results.by_size]
    return {
        "points": list(_points(results)),
        "table": [_table_row(results, at) for at in results.by_size],
        "confusion": [
            {"truth": names[actual], "predicted": names[predicted], "rows": rows}
            for actual, predicted, rows in confusion_entries(results.confusion, results.by_size)
        ],
        "curves": curves,
        "featured": [point for own in curves[:FEATURED] for point in own["precision_recall"]],
        "all_featured": len(curves) <= FEATURED,
        "mistakes": _mistakes(results, truth, probabilities),
    }


def at_thresholds(ordered: np.ndarray, positives: np.ndarray, thresholds: np.ndarray) -> Tally:
    """The outcome of naming a class at or above each threshold, from all its sorted probabilities and its own rows'."""
    hits, named = (len(own) - np.searchsorted(own, thresholds.astype(own.dtype)) for own in (positives, ordered))
    return Tally(hits, named, np.full(len(hits), len(positives)), np.zeros(len(hits)))


def _curves(row: Row, probability: np.ndarray, positive: np.ndarray, results: Results) -> Row:
    ordered, positives, label = np.sort(probability), np.sort(probability[positive]), row["label"]
    # Even steps in recall, and finer ones near full recall, where precision falls away.
    places = np.concatenate([np.linspace(0, 1, CURVE_POINTS), np.geomspace(0.001, 0.02, 5)])
    curve = at_thresholds(ordered, positives, np.unique(positives[(places * (len(positives) - 1)).astype(int)])[::-1])
    line = zip([0, *curve.recall], [curve.precision[0], *curve.precision], strict=True)
    named = int(results.confusion[:, row["number"]].sum())
    promised, observed, rows = reliability(probability, positive)
    return {
        "label": label,
        "precision_recall": [
            *(
                {"class": label, "recall": recall, "precision": precision, "kind": "curve"}
                for recall, precision in line
            ),
            {"class": label, "recall": row["recall"], "precision": row["precision"], "kind": "champion"},
        ],
        "thresholds": _trade_off(ordered, positives),
        "like_threshold": float(ordered[-named]) if named else None,
        "reliability": [
            {"promised": promised[at], "observed": observed[at], "rows": int(rows[at])} for at in np.flatnonzero(rows)
        ],
    }


def _trade_off(ordered: np.ndarray, positives: np.ndarray) -> list[Row]:
    thresholds = np.linspace(0, 1, CURVE_POINTS + 1)
    tally = at_thresholds(ordered, positives, thresholds)
    measures = {"precision": tally.precision, "recall": tally.recall, "F1": tally.fbeta()}
    return [
        {"threshold": thresholds[at]} | {name: values[at] for name, values in measures.items()}
        for at in np.flatnonzero(tally.predicted)
    ]


def _table_row(results: Results, at: int) -> Row:
    own, tested = results.verdict.expected.classes[at], results.verdict.test.classes[at]
    wrong = np.where(np.arange(len(results.labels)) == at, 0, results.confusion[at])
    mistaken = (
        f"{results.labels[wrong.argmax()]} ({percent(wrong.max() / results.confusion[at].sum())})"
        if wrong.any()
        else ""
    )
    return own | {"test_rows": tested["support"], "test_f1": tested["f1"], "mistaken_for": mistaken}


def _points(results: Results) -> Iterator[Point]:
    wrong = results.confusion - np.diag(np.diag(results.confusion))
    if wrong.any():
        truth, predicted = (quoted(results.labels[at]) for at in np.unravel_index(wrong.argmax(), wrong.shape))
        opening = (
            "The commonest mistake is" if np.sum(wrong == wrong.max()) == 1 else "One of the commonest mistakes is"
        )
        yield Point(
            f"{opening} taking {truth} for {predicted}.",
            f"That is {wrong.max():,} of the champion's {wrong.sum():,} wrong answers, "
            f"in {results.confusion.sum():,} held-out predictions.",
        )
    error = results.champion["expected"]["calibration_error"]
    yield Point(
        f"Its confidence is off by {score(error)} on average.",
        "That is the gap between the probability it gives its likeliest class and how often that class is right. "
        "Common classes dominate this figure, so check a rare class's own reliability curve.",
    )


def _mistakes(results: Results, truth: np.ndarray, probabilities: np.ndarray) -> list[Row]:
    expected = results.verdict.expected.predictions
    predicted, rows = expected.predicted, results.table.rows[expected.positions]
    wrong = np.flatnonzero(predicted != truth)
    surest = wrong[np.argsort(-probabilities[wrong, predicted[wrong]], kind="stable")]
    _, firsts = np.unique(rows[surest], return_index=True)  # with repeats a row is predicted several times
    return [
        {"row": int(rows[at]), "truth": results.labels[truth[at]], "predicted": results.labels[predicted[at]]}
        | {"sure": float(probabilities[at, predicted[at]]), "own": float(probabilities[at, truth[at]])}
        for at in surest[np.sort(firsts)[:MISTAKES_SHOWN]]
    ]
