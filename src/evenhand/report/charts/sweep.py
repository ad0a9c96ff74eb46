"""Charts of a sweep."""

from evenhand.report.charts.grammar import BLUE, FAINT, INK, Spec, chart, figure, layer, name, number, series, tips


def setting(rows: list[Spec], title: str) -> Spec:
    x = number("score", title, scale={"zero": False, "padding": 24})
    span = {"x": number("low", title), "x2": {"field": "high"}}
    band = layer("rule", {"strokeWidth": 6, "opacity": 0.3, "color": BLUE}, "datum.kind == 'job'", **span)
    return chart(
        rows,
        {"step": 40},
        layer("point", {"size": 45, "color": FAINT}, "datum.kind == 'job'", x=x, tooltip=tips(["job"], ["score"])),
        *([band] if "low" in rows[-1] else []),
        layer("point", {"size": 90, "color": BLUE}, "datum.kind == 'mean'", x=x),
        layer("text", {"dy": -13}, "datum.kind == 'mean'", x=x, text=figure("score")),
        encoding={"y": name("value")},
    )


def cells_by_value(rows: list[Spec], key: str, title: str) -> Spec:
    place = {"x": name("value", key, axis={"labelAngle": 0}), "y": number("score", title, scale={"zero": False})}
    dots = layer("point", {"size": 50}, **place, fill=name("cell", legend=None), tooltip=tips(["cell"], ["score"]))
    return chart(rows, 220, layer("line", **place, **series("cell")), dots)


def critical_difference(ranks: dict[str, float], groups: list[tuple[float, float]]) -> Spec:
    """Methods hang from the rank axis, best first. A bar at the top joins those that cannot be told apart."""
    top, step = 14 + 9 * len(groups), 22
    rows = [{"kind": "group", "rank": low, "end": high, "y": 10 + 9 * at} for at, (low, high) in enumerate(groups)]
    for at, (method, rank) in enumerate(ranks.items()):
        rows.append({"kind": "method", "method": method, "rank": rank, "y": top + step * at + 11})
    axis: Spec = {"orient": "top", "grid": False, "domain": True, "ticks": True, "format": "d", "labelOverlap": True}
    axis["values"] = list(range(1, len(ranks) + 1))
    x = number("rank", "Average rank (1 is best)", scale={"domain": [1, len(ranks)], "nice": False}, axis=axis)
    y, each = number("y", scale=None), "datum.kind == 'method'"
    bar = {"color": INK, "strokeWidth": 4, "strokeCap": "round"}
    return chart(
        rows,
        top + step * len(ranks),
        layer("rule", {"color": FAINT}, each, x=x, y=y, y2={"value": 0}),
        layer("rule", {"color": FAINT}, each, x=x, y=y, x2={"value": -4}),
        layer("point", {"color": BLUE, "size": 60}, each, x=x, y=y),
        layer("text", {"align": "right", "x": -48, "limit": 300}, each, y=y, text=name("method")),
        layer("text", {"align": "right", "x": -10, "color": BLUE}, each, y=y, text=number("rank", format=".2f")),
        layer("rule", bar, f"!({each})", x=x, x2={"field": "end"}, y=y),
        min_width=220 + min(6 * max(map(len, ranks)), 300),
    )
