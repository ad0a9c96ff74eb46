"""Render the saved results as a page, a short form in Markdown and the data of `dvc plots`."""

import time

from evenhand.report import vega
from evenhand.runtime.files import write_json
from evenhand.runtime.paths import Paths
from evenhand.runtime.stage_files.journal import run_record
from evenhand.settings import Execution, Settings


def run(settings: Settings, paths: Paths, execution: Execution) -> None:
    started = time.perf_counter()
    vega.warm_up(paths.home)  # before the slow imports, so that it works beside them
    from evenhand.report.documents import write_report
    from evenhand.report.results import read_results

    results = read_results(settings, paths)
    record = run_record(paths)
    record["metric"] = settings.metric
    write_json(paths.reports / "data.json", results.data)
    write_report(results, record, execution.command)
    record["seconds"]["report"] = round(time.perf_counter() - started, 3)
    write_json(paths.reports / "run.json", record)
