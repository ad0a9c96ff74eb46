"""The summary of a sweep: what was varied, and what mattered. It reads out-of-fold scores, never test scores."""

from pathlib import Path

import pandas as pd

from evenhand.files import write_csv, write_text
from evenhand.report import vega
from evenhand.report.charts import sweep as charts
from evenhand.report.rendering import render, to_svg
from evenhand.report.sweep.effects import conclusion, setting_effects
from evenhand.report.sweep.jobs import read_sweep
from evenhand.report.sweep.rankings import rankings
from evenhand.settings import SweepJob


def write_summary(jobs: list[SweepJob], reports_dir: Path) -> list[str]:
    """Returns the lines to print. At least one job must have succeeded."""
    sweep = read_sweep(jobs)
    effects, ranked = setting_effects(sweep), rankings(sweep)
    points = [*conclusion(sweep), *(part["point"] for part in [*ranked, *effects])]
    context = {"sweep": sweep, "points": points, "effects": effects, "rankings": ranked, "charts": charts}
    write_text(reports_dir / "report.html", render("sweep.html", **context, vega=vega.script()))
    write_csv(reports_dir / "summary.csv", pd.DataFrame(sweep.table()))
    lines = [" ".join(point).strip() for point in points]
    lines += [f"Summary: {reports_dir / 'report.html'}", f"Table: {reports_dir / 'summary.csv'}"]
    if ranked:
        write_text(reports_dir / "ranks.tex", render("ranks.tex", **context))
        ranks = [{"compared": ranking["noun"], **method} for ranking in ranked for method in ranking["methods"]]
        write_csv(reports_dir / "ranks.csv", pd.DataFrame(ranks).drop(columns="scores"))
        for ranking in ranked:
            figure = reports_dir / "figures" / f"critical_difference_{ranking['noun']}.svg"
            write_text(figure, to_svg(charts.critical_difference(ranking)))
        lines.append(f"LaTeX: {reports_dir / 'ranks.tex'}")
    return lines
