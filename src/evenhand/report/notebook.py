"""A comparison as a notebook shows it. It holds no script, so it survives saving and viewers that run none."""

from base64 import b64encode

from evenhand.comparison import Comparison
from evenhand.report.charts.comparison import macro_weighted
from evenhand.report.rendering import as_figure, render
from evenhand.report.results import Results
from evenhand.report.sections import averages, verdict
from evenhand.report.vega import Renderer

CELLS_SHOWN = 10


def notebook_view(comparison: Comparison) -> str:
    results = Results.of(comparison)
    with Renderer(script=False) as renderer:
        _, (chart,) = renderer.finish([as_figure(macro_weighted(averages.summarise(results).measures["f1"].cells))])
    return render(
        "notebook.html",
        results=results,
        verdict=verdict.summarise(results),
        predict=verdict.PYTHON_CALL,
        cells=results.finished[:CELLS_SHOWN],
        chart=b64encode(chart.encode("utf-8")).decode("ascii"),
    )
