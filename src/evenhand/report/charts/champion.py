"""Charts of one model's classes."""

from evenhand.report.charts.grammar import (
    BLUE,
    FAINT,
    SHADES,
    Spec,
    chart,
    guide,
    layer,
    marked,
    name,
    number,
    readings,
    series,
    share,
    tips,
)

SLANTED = {"orient": "top", "labelAngle": -45, "labelAlign": "left", "labelBaseline": "middle", "labelLimit": 300}


def confusion(classes: int) -> Spec:
    """Shaded by the share of the true class, so that rare classes show."""
    shade = number("share", scale=SHADES, legend=None)
    tooltip = tips(["truth", "predicted", "rows"], ["share"])
    grid = {"grid": True, "tickBand": "extent", "labelLimit": 300}
    return chart(
        [],
        {"step": min(max(220 // classes, 22), 70)},
        layer("rect", {"fill": BLUE, "stroke": "white"}, fillOpacity=shade, tooltip=tooltip),
        layer("text", {"fontSize": 11}, "datum.rows > 0", text=number("rows", format=","), tooltip=tooltip),
        transform=[
            {"joinaggregate": [{"op": "sum", "field": "rows", "as": "total"}], "groupby": ["truth"]},
            {"calculate": "datum.rows / max(datum.total, 1)", "as": "share"},
        ],
        encoding={"x": name("predicted", "Predicted", axis=SLANTED | grid), "y": name("truth", "Truth", axis=grid)},
    )


def precision_recall(rows: list[Spec]) -> Spec:
    place = {"x": share("recall", "Recall"), "y": share("precision", "Precision")}
    dot = {"size": 110, "stroke": "white", "strokeWidth": 1.5}
    tooltip = tips(["class"], ["precision", "recall"])
    return chart(
        rows,
        280,
        layer("line", None, "datum.kind == 'curve'", **place, **series("class")),
        layer("point", dot, "datum.kind == 'champion'", **place, fill=name("class", legend=None), tooltip=tooltip),
    )


def thresholds() -> Spec:
    x, measures = share("threshold", "Probability from which the class is named"), ["precision", "recall", "F1"]
    lines = layer("line", x=x, y=share("value", "Score"), **series("key")) | {"transform": [{"fold": measures}]}
    named = number("named", "share of rows named", format=".1%")
    return marked(260, lines, readings(x, [*tips([], ["threshold", *measures]), named]))


def reliability() -> Spec:
    place = {"x": share("promised", "Probability given"), "y": share("observed", "Share that were the class")}
    size = number("rows", scale={"type": "log", "range": [20, 220]}, legend=None)
    return chart(
        [],
        280,
        layer("line", {"color": BLUE, "strokeWidth": 1}, **place),
        layer("point", {"color": BLUE}, **place, size=size, tooltip=tips(["rows"], ["promised", "observed"])),
        guide("rule", {"color": FAINT, "strokeDash": [4, 3]}, x=0, y=0, x2=1, y2=1),
    )
