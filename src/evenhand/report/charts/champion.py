"""Charts of one model's classes and columns."""

from evenhand.report.charts.grammar import (
    BLUE,
    BLUES,
    FAINT,
    INK,
    ORANGE,
    Spec,
    chart,
    guide,
    layer,
    name,
    number,
    series,
    share,
    tips,
)

SLANTED = {"orient": "top", "labelAngle": -45, "labelAlign": "left", "labelBaseline": "middle", "labelLimit": 130}


def confusion(rows: list[Spec], classes: int) -> Spec:
    """Shaded by the share of the true class, so that rare classes show. `shares` also writes that in place of rows."""
    shade = number("share", scale=BLUES, legend=None)
    text = "shares ? (datum.share < 0.005 ? '<1%' : format(datum.share, '.0%')) : format(datum.rows, ',')"
    tooltip = tips(["truth", "predicted", "rows"], ["share"])
    grid = {"grid": True, "tickBand": "extent"}
    return chart(
        rows,
        {"step": min(max(220 // classes, 22), 70)},
        layer("rect", {"stroke": "white"}, fill=shade, tooltip=tooltip),
        layer("text", {"fontSize": 11}, "datum.rows > 0", text=name("text"), tooltip=tooltip),
        min_width=150 + 28 * classes,
        params=[{"name": "shares", "value": False}],
        transform=[
            {"joinaggregate": [{"op": "sum", "field": "rows", "as": "total"}], "groupby": ["truth"]},
            {"calculate": "datum.rows / max(datum.total, 1)", "as": "share"},
            {"calculate": text, "as": "text"},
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


def thresholds(rows: list[Spec], champion: float | None) -> Spec:
    lines = layer("line", x=share("threshold", "Threshold"), y=share("value", "Score"), **series("key"))
    lines["transform"] = [{"fold": ["precision", "recall", "F1"]}]
    return chart(rows, 230, lines, *([] if champion is None else [guide("rule", {"color": INK}, x=champion)]))


def reliability(rows: list[Spec]) -> Spec:
    place = {"x": share("promised", "Probability given"), "y": share("observed", "Share that were the class")}
    size = number("rows", scale={"type": "log", "range": [20, 220]}, legend=None)
    return chart(
        rows,
        255,
        layer("line", {"color": BLUE, "strokeWidth": 1}, **place),
        layer("point", {"color": BLUE}, **place, size=size, tooltip=tips(["rows"], ["promised", "observed"])),
        guide("rule", {"color": FAINT, "strokeDash": [4, 3]}, x=0, y=0, x2=1, y2=1),
    )


def column_bars(rows: list[Spec], field: str, title: str) -> Spec:
    colour = {"condition": {"test": {"field": field, "lt": 0}, "value": ORANGE}, "value": BLUE}
    place = {"x": number(field, title), "y": name("column", scale={"paddingInner": 0.3})}
    bars = layer("bar", **place, color=colour, tooltip=tips(["column"], [field]))
    return chart(rows, {"step": 23}, bars, guide("rule", x=0))


def weights(rows: list[Spec], classes: int) -> Spec:
    most = max(abs(row["weight"]) for row in rows) or 1.0
    scale = {"domain": [-most, 0, most], "range": [ORANGE, "#fafafa", "#4a9fd4"], "interpolate": "rgb"}
    tooltip = tips(["column", "class"], ["weight"])
    return chart(
        rows,
        {"step": 24},
        layer("rect", {"stroke": "white"}, fill=number("weight", scale=scale, legend=None), tooltip=tooltip),
        layer("text", {"fontSize": 11}, text=number("weight", format=".1f"), tooltip=tooltip),
        min_width=160 + 32 * classes,
        encoding={"x": name("class", axis=SLANTED), "y": name("column")},
    )
