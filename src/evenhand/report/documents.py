"""Writes one run's report: the page, the short form with its figures, the plots, the settings and the segments."""

import shutil
import time
from pathlib import Path

from evenhand.comparison import Comparison
from evenhand.files import write_csv, write_json, write_text
from evenhand.report.charts.champion import precision_recall
from evenhand.report.charts.comparison import heat_map, macro_weighted
from evenhand.report.paper.resolved import write_settings
from evenhand.report.plots import write_plots
from evenhand.report.rendering import as_figure, render
from evenhand.report.results import Results
from evenhand.report.sections import segments
from evenhand.report.sections.verdict import how_to_predict
from evenhand.report.summary import Summary, summarise
from evenhand.report.vega import Renderer
from evenhand.settings import Execution


def write_report(
    comparison: Comparison, reports: Path, champion_folder: Path, execution: Execution, renderer: Renderer | None = None
) -> None:
    """Only the page and `run.json` show times and the command, which vary between runs: the others get committed."""
    if renderer is None:
        with Renderer(execution.home if execution.cache_gb else None) as renderer:
            write_report(comparison, reports, champion_folder, execution, renderer)
        return
    started, record, summary = time.perf_counter(), comparison.about_run(), summarise(Results.of(comparison))
    write_json(reports / "data.json", comparison.about_data())
    write_settings(comparison, reports)
    write_csv(reports / "segments.csv", segments.as_table(summary.results))
    write_plots(summary, _emptied(reports / "plots"))
    write_text(
        reports / "report.md", render("report.md", **vars(summary), predict=how_to_predict(execution, portable=True))
    )
    size = sum(file.stat().st_size for file in champion_folder.rglob("*") if file.is_file())
    script = _write_figures(summary, _emptied(reports / "figures"), renderer)
    commands = {"command": execution.command, "predict": how_to_predict(execution)}
    page = render("report.html", **vars(summary), **commands, record=record, champion_bytes=size, vega=script)
    write_text(reports / "report.html", page)
    record["seconds"]["report"] = round(time.perf_counter() - started, 3)
    write_json(reports / "run.json", record)


def _write_figures(summary: Summary, folder: Path, renderer: Renderer) -> str:
    """Returns the script that draws the page's own charts."""
    figures = {
        "macro_weighted": macro_weighted(summary.averages.measures["f1"].cells),
        "remedies": heat_map(summary.remedies.heat[summary.results.metric]),
        "precision_recall": precision_recall(summary.curves.featured),
    }
    script, svgs = renderer.finish([as_figure(spec) for spec in figures.values()])
    for name, svg in zip(figures, svgs, strict=True):
        write_text(folder / f"{name}.svg", svg)
    return script


def _emptied(folder: Path) -> Path:
    if folder.exists():
        shutil.rmtree(folder)
    return folder
