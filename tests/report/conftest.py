import csv
import shutil
from itertools import count

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from evenhand.report.results import Results, read_results
from evenhand.runtime.configuration.request import read_arguments, resolve
from evenhand.runtime.paths import Paths
from evenhand.runtime.project import Project
from evenhand.scoring.metrics import by_class, summarise
from evenhand.settings import STAGE_SETTINGS, DataSettings, Settings
from evenhand.stages.runner import run_stage

AWKWARD_CLASSES = {
    "</script><img src=x onerror=alert(1)>": 120,
    "constructor": 50,
    "a|b *c* [d](e) {{7*7}} $&_\\": 30,
    "'+datum.x+\"": 20,
}
AWKWARD_COLUMNS = ("<b>size</b>", "a.b[0]", "__proto__")


@pytest.fixture(scope="session")
def compare(tmp_path_factory):
    """Runs every stage but tracking on a made-up table, and returns the results."""
    home, numbers = tmp_path_factory.mktemp("reports"), count()

    def run(sizes, *overrides, columns=("x", "y", "z"), signal=1.5):
        root = home / str(next(numbers))
        root.mkdir()
        random = np.random.default_rng(0)
        labels = random.permutation(np.repeat(np.arange(len(sizes)), list(sizes.values())))
        values = signal * random.normal(size=(len(sizes), len(columns)))[labels]
        values += random.normal(size=values.shape)
        with (root / "table.csv").open("w", encoding="utf-8", newline="") as file:
            rows = ([*row.round(4), list(sizes)[label]] for row, label in zip(values, labels, strict=True))
            csv.writer(file).writerows([[*columns, "kind"], *rows])
        arguments = [f"data.path={root / 'table.csv'}", "data.target=kind", "jobs=1", "split.folds=3", *overrides]
        request, paths = resolve(Project.around(home), read_arguments(arguments), "evenhand run"), Paths(root, home)
        for stage in list(STAGE_SETTINGS)[:-1]:
            run_stage(stage, request.settings.of_stage(stage), paths, request.execution)
        return read_results(request.settings, paths)

    return run


@pytest.fixture(scope="session")
def awkward(compare):
    """Names that look like code, a cell that fails, and a model for each part of the report."""
    models = "models=[majority,softmax,softmax_gd,ovr_logistic,ovr_hinge,tree,bagging,knn]"
    settings = models, "remedies=[none,class_weight,undersample]", "model.knn.n_neighbors=100"
    return compare(AWKWARD_CLASSES, *settings, columns=AWKWARD_COLUMNS)


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        pytest.skip("Needs Chromium on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Opens a report offline. The test fails if the page logs an error, opens a dialog or fetches anything."""
    context, faults = browser.new_context(offline=True), []

    def open_page(file, width=1200):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 900})
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url != file.as_uri() and faults.append(request.url))
        page.goto(file.as_uri())
        page.wait_for_selector("body[aria-busy=false]")
        return page

    yield open_page
    context.close()
    assert faults == []


@pytest.fixture
def by_hand():
    """Results whose champion has the given confusion matrix, over the classes big, mid and rare."""

    def build(matrix, cells=(), effects=(), scores=None, test=None, verdict=None, **settings):
        labels = ["big", "mid", "rare"][: len(matrix)]

        def side(own):
            columns = by_class(np.array(own), 2)
            rows = [{"label": name} | {key: columns[key][at] for key in columns} for at, name in enumerate(labels)]
            return {"confusion": own, "classes": [row | {"measurable": row["support"] >= 10} for row in rows]}

        metric = settings.get("metric", "f1_macro")
        expected = summarise(np.array(matrix)) | {f"{metric}_low": 0.4, f"{metric}_high": 0.9, "chance": 0.3}
        expected |= scores or {}
        found = {"expected": side(matrix), "test": side(test or matrix), "beats_chance": True, "requirements": []}
        found["weakest_class"] = min(found["expected"]["classes"], key=lambda row: row["f1"])
        found["members"] = [{"model": "tree", "remedy": "none", "weight": 1}]
        found["scores"] = {"expected": expected, "test": expected}
        sizes = dict(zip(labels, np.sum(matrix, axis=1).tolist(), strict=True))
        data = {
            "rows": sum(sizes.values()),
            "classes": sizes,
            "columns": {"x": "number"},
            "target": "y",
            "findings": [],
        }
        plain = {"family": "tree", "status": "ok", "finished": True, "tied_with_best": False, "note": ""}
        plain |= summarise(np.array(matrix)) | {"confusion": matrix}
        cells = [
            plain | dict(zip(("model", "remedy"), cell["name"].split(" + "), strict=True)) | cell
            for cell in cells or [{"name": "tree + none", "tied_with_best": True}]
        ]
        remedies = tuple(dict.fromkeys(cell["remedy"] for cell in cells))
        chosen = Settings(
            data=DataSettings(path="t"), models=("tree",), remedies=remedies, model={}, remedy={}, **settings
        )
        fold = {"samples": {"none": {"counts": list(sizes.values()), "class_weights": [1] * len(labels)}}}
        return Results(chosen, data, {"test_rows": 25}, found | (verdict or {}), cells, list(effects), fold, None)

    return build
