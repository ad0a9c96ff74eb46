import shutil
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from evenhand.champion.verdict import Estimate, Verdict
from evenhand.comparing.grid import Cell, FirstFold, Grid
from evenhand.report.candidates import Candidate
from evenhand.report.results import Results
from evenhand.scoring.metrics import by_class, summarise
from evenhand.settings import DataSettings, Settings
from evenhand.table.table import Split

AWKWARD_CLASSES = {
    "</script><img src=x onerror=alert(1)>": 120,
    "constructor": 50,
    "a|b *c* [d](e) {{7*7}} $&_\\": 30,
    "'+datum.x+\"": 20,
}
AWKWARD_COLUMNS = ("<b>size</b>", "a.b[0]", "__proto__")
ENDS = {"low": 0.4, "high": 0.9}


@dataclass(frozen=True)
class StudiedResults(Results):
    study: object

    @property
    def paths(self):
        return self.study.paths


@pytest.fixture(scope="session")
def compare(tmp_path_factory, study_in):
    """Compares on a made-up table, and returns the results."""
    home, numbers = tmp_path_factory.mktemp("reports"), count()

    def run(sizes, *overrides, columns=("x", "y", "z"), signal=1.5, change=None):
        root = home / str(next(numbers))
        root.mkdir()
        random = np.random.default_rng(0)
        labels = random.permutation(np.repeat(np.arange(len(sizes)), list(sizes.values())))
        values = signal * random.normal(size=(len(sizes), len(columns)))[labels]
        values += random.normal(size=values.shape)
        table = pd.DataFrame(values.round(4), columns=columns).assign(kind=np.array(list(sizes))[labels])
        table = table if change is None else change(table)
        study = study_in(root, table, "data.target=kind", "split.folds=3", *overrides)
        return StudiedResults(**vars(Results.of(study.comparison)), study=study)

    return run


@pytest.fixture(scope="session")
def awkward(compare):
    """Names that look like code, a cell that fails, and a model for each part of the report."""
    models = "models=[majority,softmax,softmax_gd,ovr_logistic,ovr_hinge,tree,bagging,knn]"
    settings = models, "remedies=[none,class_weight,undersample]", "model.knn.n_neighbors=100"
    return compare(AWKWARD_CLASSES, *settings, columns=AWKWARD_COLUMNS)


@pytest.fixture(scope="session")
def decided(compare):
    """A requirement, a review queue, and segments, of which one has its columns shuffled."""

    def with_segments(table):
        random = np.random.default_rng(1)
        table = table.assign(**{"ward": random.choice(["east", "west", "=<i>north"], len(table)), "day": "any"})
        lost = table["ward"] == "=<i>north"
        table.loc[lost, ["x", "y", "z"]] = random.permutation(table.loc[lost, ["x", "y", "z"]].to_numpy())
        return table

    asked = "require=[{label:left,recall:0.85}]", "review.accuracy=0.9", "data.segments=[ward,day]", "data.drop=[ward]"
    grid = "models=[softmax,tree]", "remedies=[none,threshold]", "refits=1"
    return compare({"stayed": 900, "left": 300}, *asked, *grid, signal=2.5, change=with_segments)


@pytest.fixture(scope="session")
def crowded(compare):
    """More classes than fit a screen, whose long names differ only at the end."""
    sizes = {f"card_payment_was_declined_for_reason_number_{at}": 8 + at // 8 for at in range(77)}
    return compare(sizes, "models=softmax", "remedies=none", "refits=1", "split.test_size=0", signal=5)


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

    def open_page(file, width=1200, height=900, scheme="light"):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": height})
        page.emulate_media(color_scheme=scheme)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url.startswith((file.as_uri(), "blob:")) or faults.append(sent.url))
        page.goto(file.as_uri())
        page.wait_for_selector("body[aria-busy=false]")
        return page

    yield open_page
    context.close()
    assert faults == []


def candidate(matrix, name, family="tree", status="ok", finished=True, tied_with_best=False, **scores):
    scores = summarise(np.array(matrix)) | scores
    return Candidate(*name.split(" + "), family, scores, status, "", finished, tied_with_best)


@pytest.fixture
def by_hand():
    """Results whose champion has the given confusion matrix, over the classes big, mid and rare."""

    def build(matrix, cells=(), effects=(), scores=None, test=None, test_scores=None, verdict=None, **settings):
        labels = ["big", "mid", "rare"][: len(matrix)]

        def side(own, changes=None):
            columns = by_class(np.array(own), 2)
            rows = [{"label": name} | {key: columns[key][at] for key in columns} for at, name in enumerate(labels)]
            rows = [row | {"measurable": row["support"] >= 10} for row in rows]
            return Estimate(None, expected | (changes or {}), np.array(own), rows)

        metric = settings.get("metric", "f1_macro")
        ends = {f"{name}_{end}": value for name in (metric, "f1_macro", "f1_weighted") for end, value in ENDS.items()}
        expected = summarise(np.array(matrix)) | ends | {"chance": 0.3}
        expected |= {"chance_p_value": 0.001} | (scores or {})
        members = [(Cell("tree", "none", "tree", "probability", ["tree"], "none"), 1)]
        found = Verdict(
            "tree+none", members, metric, expected, side(matrix), side(test or matrix, test_scores), [], [], 0
        )
        sizes = dict(zip(labels, np.sum(matrix, axis=1).tolist(), strict=True))
        data = {
            "rows": sum(sizes.values()),
            "classes": sizes,
            "columns": {"x": "number"},
            "target": "y",
            "findings": [],
        }
        cells = [candidate(matrix, **cell) for cell in cells or [{"name": "tree + none", "tied_with_best": True}]]
        confusions = {cell.key: np.array(matrix) for cell in cells}
        remedies = tuple(dict.fromkeys(cell.remedy for cell in cells))
        chosen = Settings(
            data=DataSettings(path="t"), models=("tree",), remedies=remedies, model={}, remedy={}, **settings
        )
        fold = FirstFold(None, {"none": list(sizes.values())}, {"none": [1] * len(labels)})
        split = Split(np.arange(100), np.arange(100, 125), [])
        found, grid = replace(found, **verdict or {}), Grid([], {}, {}, {}, fold)
        return Results(metric, chosen, data, None, None, split, grid, found, cells, confusions, {}, list(effects))

    return build
