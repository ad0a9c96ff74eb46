"""The data and templates of `dvc plots`. The templates are the report's own charts, drawn once for each revision."""

import re
from pathlib import Path

import pandas as pd

from evenhand.files import write_csv, write_json
from evenhand.report.charts import champion, comparison
from evenhand.report.charts.grammar import Spec, plain
from evenhand.report.sections.matrices import entries
from evenhand.report.summary import Summary

WIDTH = 380


def write_plots(summary: Summary, folder: Path) -> None:
    results = summary.results
    names = [results.labels[at] for at in results.by_size]
    pairs = [
        {"truth": names[truth], "predicted": names[predicted], "rows": rows}
        for truth, predicted, rows in entries(results.confusion, results.by_size)
    ]
    cells = [
        {"cell": cell.name, "model": cell.model, "remedy": cell.remedy}
        | {metric: cell.scores[metric] for metric in ("f1_macro", "f1_weighted")}
        for cell in results.finished
    ]
    count = len(results.labels)
    confusion = _template(champion.confusion(count), {"rows": "rows"}, max(WIDTH, 28 * count))
    curves = _template(champion.precision_recall([]), {"recall": "recall", "precision": "precision"}, WIDTH)
    averages = _template(comparison.macro_weighted([]), {"macro": "f1_macro", "weighted": "f1_weighted"}, WIDTH)
    for name, rows, template in (
        ("confusion", pairs, confusion),
        ("precision_recall", summary.curves.featured, curves),
        ("macro_weighted", cells, averages),
    ):
        write_csv(folder / f"{name}.csv", pd.DataFrame([{key: _inert(row[key]) for key in row} for row in rows]))
        write_json(folder / f"{name}.vl.json", template)


def _inert(value: object) -> object:
    """DVC pastes these values into a script unescaped, where a tag in a class's name would end the script."""
    return re.sub(r"<(?=[/!A-Za-z])", "<\N{WORD JOINER}", plain(value)) if isinstance(value, str) else plain(value)


def _template(chart: Spec, numbers: dict[str, str], width: int) -> Spec:
    """`numbers` maps the chart's numeric fields to the columns that hold them, which DVC passes on as text."""
    parsing = [{"calculate": f"toNumber(datum.{column})", "as": field} for field, column in numbers.items()]
    steps = [
        step | {"groupby": ["rev", *step["groupby"]]} if "groupby" in step else step
        for step in chart.get("transform", [])
    ]
    return {
        "$schema": "https://vega.github.io/schema/vega-lite/v5.json",
        "title": "<DVC_METRIC_TITLE>",
        "data": {"values": "<DVC_METRIC_DATA>"},
        "transform": parsing + steps,
        "facet": {"column": {"field": "rev", "type": "nominal", "title": None}},
        "spec": {"width": width} | {key: chart[key] for key in ("height", "layer", "encoding") if key in chart},
    } | {key: chart[key] for key in ("params", "config") if key in chart}
