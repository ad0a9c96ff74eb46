"""Every cell, with what the page shows when one is chosen."""

import numpy as np

from evenhand.report.results import Results, Row
from evenhand.report.wording import METRIC_NAMES, score
from evenhand.scoring.metrics import by_class

COLUMNS = (
    *("f1_macro", "f1_weighted", "precision_macro", "precision_weighted"),
    *("recall_macro", "recall_weighted", "accuracy"),
)


def summarise(results: Results) -> Row:
    scored = [cell for cell in results.cells if cell["status"] == "ok"]
    unscored: dict[tuple[str, str], list[str]] = {}
    for cell in sorted(results.cells, key=lambda cell: cell["status"] != "failed"):
        if cell["status"] != "ok":
            unscored.setdefault((cell["status"].replace("_", " "), cell["note"]), []).append(cell["name"])
    return {
        "columns": {metric: METRIC_NAMES[metric] for metric in (results.metric, *COLUMNS)},
        "cells": scored,
        "raced": len(scored) - len(results.finished),
        "unscored": [{"status": status, "note": note, "cells": cells} for (status, note), cells in unscored.items()],
        "details": {
            "labels": [results.labels[at] for at in results.by_size],
            "cells": [_details(cell, results) for cell in scored],
        },
    }


def confusion_entries(matrix: np.ndarray, order: list[int]) -> list[list[int]]:
    """Truth, prediction and rows, with classes renumbered by `order`. The diagonal leads, to fix a chart's axes."""
    ordered = matrix[np.ix_(order, order)]
    places = [*((at, at) for at in range(len(order))), *(p for p in np.argwhere(ordered).tolist() if p[0] != p[1])]
    return [[truth, predicted, int(ordered[truth, predicted])] for truth, predicted in places]


def _details(cell: Row, results: Results) -> Row:
    matrix = np.array(cell["confusion"])
    scores = by_class(matrix, results.settings.beta)
    return {
        "name": cell["name"],
        "note": cell["note"],
        "classes": [
            [f"{scores['support'][at]:,}", *(score(scores[name][at]) for name in ("precision", "recall", "f1"))]
            for at in results.by_size
        ],
        "confusion": confusion_entries(matrix, results.by_size),
    }
