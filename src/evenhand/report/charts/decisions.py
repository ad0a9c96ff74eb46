"""Charts of what comes of acting on the champion's answers."""

from evenhand.report.charts.grammar import BLUE, Spec, layer, marked, name, number, series, share, tips

PERCENT = {"format": "~%"}


def budgets() -> Spec:
    """Each row is a `measure` at a `budget`, with its `value`, `low` and `high`."""
    axis = PERCENT | {"values": [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5], "labelExpr": "datum.label"}
    x = number("budget", "Share of all rows acted on", scale={"type": "log", "nice": False}, axis=axis)
    y, colour = share("value", axis=PERCENT), name("measure", legend=None)
    tooltip = [*tips(["measure"], []), *_percents("budget", "value", "low", "high")]
    return marked(
        300,
        layer("area", {"opacity": 0.15}, x=x, y=share("low"), y2={"field": "high"}, fill=colour),
        layer("line", x=x, y=y, **series("measure")),
        layer("point", {"size": 50}, x=x, y=y, fill=colour, tooltip=tooltip),
    )


def queue(rows: list[Spec], marks: list[Spec]) -> Spec:
    """Each row is a share that is `handled` alone, with its `accuracy`, `low` and `high`."""
    x = share("handled", "Share of rows handled alone", axis=PERCENT)
    y = number("accuracy", "Right answers among them", scale={"zero": False}, axis=PERCENT)
    tooltip = [*_percents("handled", "accuracy", "low", "high"), *tips([], ["confidence"])]
    return marked(
        300,
        layer("area", {"opacity": 0.15, "color": BLUE}, x=x, y=y | {"field": "low"}, y2={"field": "high"}),
        layer("line", {"color": BLUE}, x=x, y=y),
        layer("point", {"color": BLUE, "size": 50}, x=x, y=y, tooltip=tooltip),
        rows=rows,
        marks=marks,
    )


def _percents(*fields: str) -> list[Spec]:
    return [number(field, field, format=".1%") for field in fields]
