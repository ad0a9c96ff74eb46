"""The look that all charts share, and short ways to write Vega-Lite.

Users' names enter a chart only as data. No field name, title or expression is ever built from them.
"""

import re
from typing import Any

Spec = dict[str, Any]

# Okabe and Ito's colours, which colour-blind readers can tell apart. page.css swaps some of them on a dark page.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9"
INK, MUTED, FAINT, RULE = "#1f2933", "#5f6b76", "#aab3bb", "#e6e9ec"
ORANGE_TEXT = "#9a6400"
COLOURS = [BLUE, ORANGE, GREEN, RED, PURPLE, SKY, INK, "#999933", "#882255", FAINT]
SHAPES = ["circle", "diamond", "square", "triangle-up", "cross", "triangle-down", "triangle-right", "triangle-left"]
DASHES = [[1, 0], [7, 3], [2, 2], [9, 3, 2, 3], [4, 4], [12, 3]]
# Shading by opacity suits a light page and a dark one, and leaves text on it legible.
SHADES = {"domain": [0, 1], "range": [0.05, 0.6]}

THEME = {
    "font": "Helvetica, Arial, sans-serif",
    "view": {"stroke": None},
    "axis": {
        **{"labelColor": MUTED, "titleColor": MUTED, "gridColor": RULE, "domain": False, "ticks": False},
        **{"labelFontSize": 12, "titleFontSize": 12, "titleFontWeight": "normal", "labelPadding": 6, "titlePadding": 8},
    },
    "axisQuantitative": {"tickCount": 5, "labelFlush": False, "labelSeparation": 6},
    "axisDiscrete": {"labelColor": INK},
    "legend": {
        "orient": "top",
        "title": None,
        "labelFontSize": 12,
        "labelColor": INK,
        "symbolOpacity": 1,
        "labelLimit": 500,
    },
    "range": {"category": COLOURS, "symbol": SHAPES},
    "text": {"fontSize": 12, "color": INK},
    "point": {"filled": True, "opacity": 1},
    "line": {"strokeWidth": 2},
}

# Vega groups rows in plain JavaScript objects, where these names are taken.
_RESERVED = re.compile(
    r"constructor|to(Locale)?String|valueOf|hasOwnProperty|isPrototypeOf|propertyIsEnumerable|__\w+__"
)
_NOT_XML = re.compile(r"[\x00-\x1f\ufffe\uffff]")


def chart(rows: list[Spec], height: int | Spec, *layers: Spec, min_width: int = 0, **rest: Any) -> Spec:
    """Below `min_width` pixels the page scrolls the chart sideways, where it would otherwise squeeze it.

    Whoever draws it sets its width, and gives expressions that width as `room`.
    """
    return {
        "data": {"values": [{key: plain(value) for key, value in row.items()} for row in rows]},
        "height": height,
        "layer": list(layers),
        "autosize": {"type": "fit-x", "contains": "padding"},
        "padding": {"left": 2, "right": 14, "top": 5, "bottom": 5},
        "usermeta": {"minWidth": min_width, "legendEntry": _legend_entry(rows, layers)},
        "config": THEME,
        **rest,
    }


def _legend_entry(rows: list[Spec], layers: tuple[Spec, ...]) -> int:
    """About how many pixels the widest entry needs. Vega cannot wrap a legend, so the page sets its columns."""
    fields = {own["encoding"].get("color", {}).get("field") for own in layers}
    return 45 + 6 * min(max((len(row[field]) for row in rows for field in fields & row.keys()), default=11), 80)


def plain(value: Any) -> Any:
    if isinstance(value, str):
        return value + " " if _RESERVED.fullmatch(value) else _NOT_XML.sub(" ", value)
    return round(float(value), 6) if isinstance(value, float) else value


def layer(mark: str, style: Spec | None = None, where: str | None = None, /, **encoding: Any) -> Spec:
    filters = {"transform": [{"filter": where}]} if where else {}
    return {"mark": {"type": mark, **(style or {})}, "encoding": encoding, **filters}


def guide(mark: str, style: Spec | None = None, **places: Any) -> Spec:
    """One mark at a fixed place, such as the line at zero."""
    encoding = {channel: {"datum": place, "type": "quantitative"} for channel, place in places.items()}
    return layer(mark, {"color": MUTED, **(style or {})}, **encoding) | {"data": {"values": [{}]}}


def number(field: str, title: str | None = None, **rest: Any) -> Spec:
    return {"field": field, "type": "quantitative", "title": title, **rest}


def share(field: str, title: str | None = None, **rest: Any) -> Spec:
    return number(field, title, scale={"domain": [0, 1]}, **rest)


def name(field: str, title: str | None = None, **rest: Any) -> Spec:
    """Names keep the order of the rows."""
    return {"field": field, "type": "nominal", "title": title, "sort": None, **rest}


def figure(field: str) -> Spec:
    return number(field, field, format=".3f")


def tips(names: list[str], figures: list[str]) -> list[Spec]:
    return [*({"field": field, "type": "nominal"} for field in names), *map(figure, figures)]


def series(field: str) -> Spec:
    """Lines differ in dash as well as colour, for print in grey."""
    legend = {"symbolType": "stroke", "symbolSize": 500, "symbolStrokeWidth": 2}
    return {"color": name(field, legend=legend), "strokeDash": name(field, scale={"range": DASHES}, legend=legend)}


def readings(x: Spec, tooltip: list[Spec]) -> Spec:
    """An unseen strip at each x, so that pointing anywhere in the chart shows the values there."""
    return layer("rule", {"strokeWidth": {"expr": "width / 50 + 1"}, "color": INK, "opacity": 0}, x=x, tooltip=tooltip)


def marked(height: int, *layers: Spec, rows: list[Spec] | None = None, marks: list[Spec] | None = None) -> Spec:
    """A chart with a labelled line for each mark: its `text`, and an `x` or a `y`. `raised` text starts higher."""
    line, words = {"color": INK, "strokeWidth": 1}, {"fontSize": 11}
    upright: Spec = {"angle": 270, "align": "left", "y": "height"}
    upright["dy"] = {"expr": "scale('x', datum.x) < 20 ? 9 : -8"}  # near the axis, on the line's other side
    upright["dx"] = {"expr": "datum.raised ? height / 2 : 5"}
    level = {"align": "right", "baseline": "top", "dy": 4, "x": "width"}
    lines = [
        layer(mark, style, f"isValid(datum.{axis})", **{axis: {"field": axis, "type": "quantitative"}}, **more)
        | {"data": {"name": "marks"}}
        for axis, placed in (("x", upright), ("y", level))
        for mark, style, more in (("rule", line, {}), ("text", words | placed, {"text": name("text")}))
    ]
    return chart(rows or [], height, *lines, *layers, datasets={"marks": marks or []})


def columns(rows: list[Spec]) -> dict[str, list[Any]]:
    """Rows in the shorter form that a panel hands to its figures."""
    return {key: [plain(row.get(key)) for row in rows] for key in dict.fromkeys(key for row in rows for key in row)}
