"""Writes one run's report: the page, the short form with its figures, and the plots."""

import shutil
from pathlib import Path

from evenhand.report import vega
from evenhand.report.charts import champion, comparison
from evenhand.report.plots import write_plots
from evenhand.report.rendering import render, to_svg
from evenhand.report.results import Results, Row
from evenhand.report.summary import summarise
from evenhand.runtime.files import write_text


def write_report(results: Results, record: Row, command: str) -> None:
    """Only the page shows `record` and `command`, which vary between runs: the other files get committed."""
    summary, reports = summarise(results), results.paths.reports
    _write_figures(summary, _emptied(reports / "figures"))
    write_plots(summary, _emptied(reports / "plots"))
    write_text(reports / "report.md", render("report.md", **summary))
    page = render("report.html", **summary, record=record, command=command, vega=vega.script(results.paths.home))
    write_text(reports / "report.html", page)


def _write_figures(summary: Row, folder: Path) -> None:
    heat = [tile for tile in summary["remedies"]["heat"] if tile["view"] == summary["results"].metric]
    figures = {
        "macro_weighted": comparison.macro_weighted(summary["averages"]["measures"]["f1"]["cells"]),
        "remedies": comparison.heat_map(heat),
        "precision_recall": champion.precision_recall(summary["classes"]["featured"]),
    }
    for name, spec in figures.items():
        write_text(folder / f"{name}.svg", to_svg(spec))


def _emptied(folder: Path) -> Path:
    if folder.exists():
        shutil.rmtree(folder)
    return folder
