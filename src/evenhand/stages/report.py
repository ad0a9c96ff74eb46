"""Renders the saved results as a page, a Markdown summary and the data of `dvc plots`."""

from html import escape

from evenhand.runtime.files import read_json, write_json, write_text
from evenhand.runtime.journal import run_record
from evenhand.runtime.paths import Paths
from evenhand.settings import Execution, Settings


def run(settings: Settings, paths: Paths, execution: Execution) -> None:
    data = read_json(paths.prepared / "data.json")
    data["findings"] += read_json(paths.split / "split.json").get("findings", [])
    write_json(paths.reports / "data.json", data)
    champion = read_json(paths.reports / "metrics.json")["champion"]
    line = f"Champion: {champion['name']}, expected macro F1 {champion['expected']['f1_macro']:.3f}"
    write_text(paths.reports / "report.html", f"<!doctype html><title>Evenhand</title><p>{escape(line)}</p>\n")
    write_text(paths.reports / "report.md", line + "\n")
    for folder in ("figures", "plots"):
        (paths.reports / folder).mkdir(exist_ok=True)
    write_json(paths.reports / "run.json", run_record(paths))
