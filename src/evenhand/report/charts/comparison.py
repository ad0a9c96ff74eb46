"""Charts that compare cells."""

from evenhand.report.charts.grammar import (
    BLUE,
    FAINT,
    INK,
    MUTED,
    ORANGE,
    ORANGE_TEXT,
    RED,
    SHADES,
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

CANDIDATE = {"field": "cell", "type": "nominal", "title": "candidate"}


def macro_weighted(rows: list[Spec]) -> Spec:
    """A line for each model. Its best cell by macro is drawn in full, and its other cells faintly."""
    averages = {"domain": ["macro", "weighted"]}
    axis = {"labelExpr": "datum.value < 0 || datum.value > 1 ? '' : datum.label"}
    x = number("position", "Score on held-out rows", scale={"zero": False, "padding": 44, "nice": False}, axis=axis)
    marks = {
        "color": name("average", scale=averages | {"range": [BLUE, ORANGE]}),
        "shape": name("average", scale=averages),
        "tooltip": [CANDIDATE, *tips([], ["macro", "weighted"])],
    }
    best, lower = "datum.place == 1", "(datum.average == 'macro') == (datum.macro <= datum.weighted)"
    outside = {"align": {"expr": f"{lower} ? 'right' : 'left'"}, "dx": {"expr": f"{lower} ? -8 : 8"}, "dy": -4}
    ink = {"color": {"expr": f"datum.average == 'macro' ? '{BLUE}' : '{ORANGE_TEXT}'"}, "fontSize": 11}
    order = {"field": "macro", "op": "max", "order": "descending"}
    return chart(
        rows,
        {"step": 30},
        layer("line", {"color": FAINT, "strokeWidth": 1, "yOffset": -4}, best, x=x, detail=name("model")),
        layer("point", {"size": 30, "opacity": 0.45, "yOffset": 6}, f"!({best})", x=x, **marks),
        layer("point", {"size": 95, "yOffset": -4}, best, x=x, **marks),
        layer("text", outside | ink, best, x=x, text=name("text")),
        transform=_placing(lower),
        encoding={"y": name("model", sort=order, axis={"grid": True, "tickBand": "extent"}, scale={"type": "band"})},
    )


def _placing(lower: str) -> list[Spec]:
    """A baseline far below everything else is parked at the edge, where it cannot squeeze the rest together."""
    by_macro = [{"field": "macro", "order": "descending"}]
    return [
        {"window": [{"op": "row_number", "as": "place"}], "sort": by_macro, "groupby": ["model"]},
        {"calculate": "datum.model == 'majority' ? null : min(datum.macro, datum.weighted)", "as": "low"},
        {"joinaggregate": [{"op": "min", "field": "low", "as": "lowest"}], "groupby": []},
        {"calculate": "max(datum.macro, datum.weighted) < datum.lowest - 0.15", "as": "parked"},
        {"fold": ["macro", "weighted"], "as": ["average", "score"]},
        {"calculate": "datum.parked ? datum.lowest - 0.02 : datum.score", "as": "position"},
        {
            "calculate": f"format(datum.score, '.3f') + (datum.parked && !({lower}) ? ' (off the scale)' : '')",
            "as": "text",
        },
    ]


def votes(classes: list[Spec], average: str, mean: float) -> Spec:
    """Each class is as wide as its weight and as tall as its score, so the shaded area is the average."""
    rows, start = [], 0.0
    for row in classes:
        end = start + row[average]
        rows.append({"class": row["label"], "score": row["score"], "weight": row[average], "start": start, "end": end})
        start = end
    x = share("start", "Weight in the average", axis={"format": "%", "grid": False})
    bars: Spec = {"color": BLUE if average == "macro" else ORANGE, "opacity": 0.4, "stroke": "white"}
    bars["strokeWidth"] = {"expr": "datum.weight > 0.01 ? 1 : 0"}  # a gap would hide a narrow bar
    upright = {"angle": 270, "align": "left", "baseline": "middle", "dx": 6, "limit": 170, "fontSize": 11}
    middle = {"x": {"expr": "scale('x', (datum.start + datum.end) / 2)"}, "y": "height"}
    tooltip = tips(["class"], ["score", "weight"])
    return chart(
        rows,
        200,
        layer("rect", bars, x=x, x2={"field": "end"}, y=share("score"), y2={"datum": 0}, tooltip=tooltip),
        layer("text", upright | middle, "datum.weight > 0.04", text=name("class")),
        guide("rule", {"color": INK, "strokeDash": [5, 3], "strokeWidth": 1.5}, y=mean),
    )


def heat_map(rows: list[Spec]) -> Spec:
    remedies = len({row["remedy"] for row in rows})
    shade = number("shade", scale=SHADES | {"type": "pow", "exponent": 3}, legend=None)
    text = {"text": name("text"), "tooltip": tips(["model", "remedy", "note"], [])}
    tight = f"room < {130 + remedies * (10 + 6 * max(len(row['remedy']) for row in rows))}"
    slant = {"labelAngle": {"expr": f"{tight} ? -40 : 0"}, "labelAlign": {"expr": f"{tight} ? 'left' : 'center'"}}
    return chart(
        rows,
        {"step": 27},
        layer("rect", {"opacity": 0}),
        layer("rect", {"fill": BLUE, "stroke": "white", "strokeWidth": 2}, "isValid(datum.shade)", fillOpacity=shade),
        layer("text", {"fontSize": 11, "fontWeight": {"expr": "datum.shade == 1 ? 'bold' : 'normal'"}}, **text),
        min_width=110 + 38 * remedies,
        encoding={"x": name("remedy", axis={"orient": "top", **slant}), "y": name("model")},
    )


def effects(rows: list[Spec], title: str) -> Spec:
    outcomes = {"domain": ["helped", "unclear", "hurt"]}
    marks = {
        "x": number("effect", title),
        "color": name("outcome", scale=outcomes | {"range": [BLUE, MUTED, RED]}),
        "shape": name("outcome", scale=outcomes | {"range": ["triangle-up", "circle", "triangle-down"]}),
        "tooltip": tips(["model", "remedy"], ["effect", "effect_low", "effect_high"]),
    }
    span = {"x": number("effect_low", title), "x2": {"field": "effect_high"}}
    mean = "datum.model == 'mean of the models'"
    return chart(
        [row | {"model": row["model"] or "mean of the models"} for row in rows],
        {"step": 52},
        guide("rule", x=0),
        layer("rule", {"strokeWidth": 2, "color": INK, "yOffset": -6}, mean, y=name("remedy"), **span),
        layer("point", {"size": 150, "yOffset": -6}, mean, y=name("remedy"), **marks),
        layer("point", {"size": 36, "opacity": 0.5, "yOffset": 10}, f"!({mean})", y=name("remedy"), **marks),
    )


def trades(rows: list[Spec]) -> Spec:
    place = {"x": number("recall", "Change in macro recall"), "y": number("precision", "Change in macro precision")}
    kind = {"color": name("remedy"), "shape": name("remedy")}
    tooltip = [CANDIDATE, *tips([], ["recall", "precision"])]
    points = layer("point", {"size": 60, "opacity": 0.8}, **place, **kind, tooltip=tooltip)
    return chart(rows, 250, points, guide("rule", x=0), guide("rule", y=0))


def loss_functions() -> Spec:
    losses = {
        "hinge": "max(0, 1 - datum.margin)",
        "squared hinge": "pow(max(0, 1 - datum.margin), 2)",
        "cross-entropy": "log(1 + exp(-datum.margin))",
        "zero-one": "datum.margin < 0 ? 1 : 0",
    }
    steps = [{"calculate": formula, "as": loss} for loss, formula in losses.items()]
    line = layer("line", x=number("margin", "Margin"), y=number("value", "Loss"), **series("key"))
    return chart([], 220, line, transform=[*steps, {"fold": list(losses)}, {"filter": "datum.value <= 3"}]) | {
        "data": {"sequence": {"start": -2, "stop": 3, "step": 0.01, "as": "margin"}}
    }


def margins(rows: list[Spec]) -> Spec:
    place = {"x": number("margin", "Margin"), "y": number("share", "Share of rows", axis={"format": "%"})}
    return chart(
        rows, 220, guide("rule", x=0), layer("line", {"interpolate": "step-after"}, **place, **series("model"))
    )


def growth(rows: list[Spec], tree: float | None) -> Spec:
    axis = {"values": [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000], "labelExpr": "datum.value", "labelOverlap": False}
    x = number("members", "Members (trees or boosting rounds)", scale={"type": "log", "nice": False}, axis=axis)
    ends = [] if tree is None else [1, max(row["members"] for row in rows)]
    level = [{"model": "a single tree", "members": members, "f1_macro": tree} for members in ends]
    line = layer("line", x=x, y=number("f1_macro", "Macro F1", scale={"zero": False}), **series("model"))
    return chart(rows + level, 280, line)


def descent(rows: list[Spec]) -> Spec:
    place = {"x": number("epoch", "Epoch", axis={"tickMinStep": 1}), "y": number("loss", "Training loss")}
    return chart(
        rows,
        220,
        layer("line", **place, **series("model")),
        layer("point", {"size": 80, "color": INK}, "datum.last", **place),
    )
