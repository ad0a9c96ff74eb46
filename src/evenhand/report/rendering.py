"""Templates, each escaped for its own language so that users' names stay text."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from evenhand.findings import counted
from evenhand.report import wording
from evenhand.report.charts import champion, comparison, decisions
from evenhand.report.charts.grammar import Spec

TEMPLATES = Path(__file__).parent / "templates"
FIGURE_WIDTH = 680

_LATEX = {character: "\\" + character for character in "&%$#_{}"} | {
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", wording.MINUS: "$-$"},
}


def escape_markdown(value: object) -> str:
    """Also breaks what a repository's page would turn into a link, a mention, an emoji or a formula."""
    text = " ".join(str(value).split())
    text = re.sub(r"[\\`*\[\]<>|&~#$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)
    return re.sub(r"@|:(?=\S)|(?<=www)\.", "\\g<0>\N{WORD JOINER}", text)


def escape_latex(value: object) -> str:
    return " ".join(str(value).split()).translate(str.maketrans(_LATEX))


def render(template: str, **context: Any) -> str:
    return _environment(Path(template).suffix).get_template(template).render(context)


def as_figure(spec: Spec) -> Spec:
    """A chart at a fixed width, to be drawn outside a page."""
    width = max(FIGURE_WIDTH, spec["usermeta"]["minWidth"])
    legend = spec["config"]["legend"] | {"columns": width // spec["usermeta"]["legendEntry"]}
    params = [*spec.get("params", []), {"name": "room", "value": width}]
    return spec | {
        "width": width,
        "padding": 14,
        "params": params,
        "config": spec["config"] | {"legend": legend, "aria": False},
    }


@cache
def _environment(suffix: str) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=suffix == ".html",
        finalize={".md": escape_markdown, ".tex": escape_latex}.get(suffix),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    for write in (wording.score, wording.change, wording.percent, wording.interval, wording.quoted, wording.capital):
        environment.filters[write.__name__] = write
    environment.filters |= {
        "counted": counted,
        "thousands": "{:,}".format,
        "metric_name": lambda key: wording.METRIC_NAMES.get(key, key),
    }
    environment.globals |= {"comparison": comparison, "champion": champion, "decisions": decisions, "asset": _asset}
    return environment


def _asset(name: str) -> str:
    return (TEMPLATES / name).read_text(encoding="utf-8")
