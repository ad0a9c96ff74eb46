"""Which columns the champion leans on, and what the best linear model makes of each."""

import numpy as np

from evenhand.report.results import Results, Row
from evenhand.report.wording import Point, change, joined, quoted, score

COLUMNS_SHOWN = 15


def summarise(results: Results) -> Row:
    importance = results.verdict.importance
    return {
        "point": _importance(importance, results.metric_name),
        "importance": importance[:COLUMNS_SHOWN],
        "columns": len(importance),
        "linear": _linear(results),
    }


def _importance(importance: list[Row], metric: str) -> Point:
    if not importance:
        return Point("The table has too many columns to shuffle one at a time.")
    used = [row for row in importance if round(row["loss"], 3) > 0]
    if not used:
        return Point("No single column matters to the champion.", f"Shuffling any one leaves its {metric} no worse.")
    detail = f"Shuffling that column among the test rows worsens {metric} by {score(used[0]['loss'])}."
    if used[1:]:
        detail += f" After it: {joined([quoted(row['column']) for row in used[1:3]])}."
    return Point(f"The champion leans most on {quoted(used[0]['column'])}.", detail)


def _linear(results: Results) -> Row | None:
    cell = next((cell for cell in results.finished if "weights" in cell), None)
    if not cell:
        return None
    columns, seen = results.first_fold.columns, cell["weights"]["classes"]
    classes = [at for at in results.by_size if at in seen]
    classes = classes[1:] if len(classes) == 2 else classes  # the other class's weights are the mirror image
    weights = np.array(cell["weights"]["values"])[[seen.index(at) for at in classes]]
    shown = np.argsort(-np.abs(weights).max(axis=0), kind="stable")[:COLUMNS_SHOWN]
    strongest = int(np.abs(weights[:, shown[0]]).argmax())
    weight = weights[strongest, shown[0]]
    standing = f"{results.metric_name} {score(cell[results.metric])}"
    point = Point(
        f"The best linear model that reports weights is {cell['name']} ({standing}).",
        f"Its largest weight, {change(weight)}, counts {quoted(columns[shown[0]])} "
        f"{'towards' if weight > 0 else 'against'} {quoted(results.labels[classes[strongest]])}.",
    )
    rows = [
        {"column": columns[column], "class": results.labels[at], "weight": weights[place, column]}
        for column in shown
        for place, at in enumerate(classes)
    ]
    return {"point": point, "rows": rows, "classes": [results.labels[at] for at in classes], "columns": len(columns)}
