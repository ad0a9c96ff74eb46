"""The summary of a sweep: what was varied, and what mattered. It reads out-of-fold scores, never test scores."""

from dataclasses import asdict
from pathlib import Path

import pandas as pd

from evenhand.files import write_csv, write_text
from evenhand.report.charts import sweep as charts
from evenhand.report.paper.paragraph import departures
from evenhand.report.paper.references import cited_in
from evenhand.report.rendering import as_figure, render
from evenhand.report.sweep.effects import conclusion, setting_effects
from evenhand.report.sweep.jobs import Sweep, read_sweep
from evenhand.report.sweep.rankings import Ranking, rankings
from evenhand.report.vega import Renderer
from evenhand.settings import SweepJob

TESTS = (
    "Methods were ranked on each data set. Their average ranks were compared by Friedman's test and Nemenyi's critical "
    "difference (Demšar 2006), and each pair by Wilcoxon's exact signed-rank test (Benavoli et al. 2016) with Holm's "
    "correction (Holm 1979), all two-sided at the 5% level. Of two methods, only Wilcoxon's test was made."
)


def write_summary(jobs: list[SweepJob], reports_dir: Path) -> list[str]:
    """Returns the lines to print. At least one job must have succeeded."""
    sweep = read_sweep(jobs)
    effects, ranked = setting_effects(sweep), rankings(sweep)
    points = [*conclusion(sweep), *(own.point for own in ranked), *(own["point"] for own in effects)]
    context = {"sweep": sweep, "points": points, "effects": effects, "rankings": ranked, "charts": charts}
    context |= {"departures": _departures(sweep), "tests": TESTS, "references": cited_in(TESTS)}
    diagrams = [as_figure(charts.critical_difference(own.ranks, own.test.groups())) for own in ranked]
    with Renderer() as renderer:
        script, svgs = renderer.finish(diagrams)
    for ranking, svg in zip(ranked, svgs, strict=True):
        write_text(reports_dir / "figures" / f"critical_difference_{ranking.name}.svg", svg)
    write_text(reports_dir / "report.html", render("sweep.html", **context, vega=script))
    write_csv(reports_dir / "summary.csv", pd.DataFrame(sweep.table()))
    lines = [" ".join(point).strip() for point in points]
    lines += [f"Summary: {reports_dir / 'report.html'}", f"Table: {reports_dir / 'summary.csv'}"]
    if ranked:
        write_text(reports_dir / "ranks.tex", render("ranks.tex", **context))
        _write_ranks(ranked, reports_dir)
        lines.append(f"LaTeX: {reports_dir / 'ranks.tex'}")
    return lines


def _write_ranks(ranked: list[Ranking], reports_dir: Path) -> None:
    ranks, pairs = [], []
    for ranking in ranked:
        compared, metric = {"compared": ranking.noun}, {"metric": ranking.sweep.metric}
        ranks += [compared | {"method": name, "average_rank": rank} | metric for name, rank in ranking.ranks.items()]
        pairs += [compared | asdict(pair) | metric for pair in ranking.pairs]
    write_csv(reports_dir / "ranks.csv", pd.DataFrame(ranks))
    write_csv(reports_dir / "pairs.csv", pd.DataFrame(pairs))


def _departures(sweep: Sweep) -> list[str]:
    """What a paper must own up to: where a method was adjusted or bounded, or failed and so left the ranks."""
    lines = (f"{job.table}. {line}" for job in sweep.jobs for line in departures(job.cells + job.failed_cells))
    return list(dict.fromkeys(lines))
