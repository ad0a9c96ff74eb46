"""The report in a real browser, with no network."""

import pandas as pd
import pytest

from evenhand.files import read_csv

SETTLED = "body[aria-busy=false]"


def rows(page, selector):
    script = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent.trim()))"
    return page.eval_on_selector_all(selector, script)


def assert_drawn(page):
    figures = page.locator("figure:visible")
    assert figures.count() == page.locator("figure:visible svg.marks").count() > 0
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert not [word for word in ("NaN", "undefined", "None", "nan ") if word in page.inner_text("main")]


def test_the_leaderboard_matches_its_file_and_sorts_filters_and_chooses(awkward, visit):
    reports = awkward.paths.reports
    page, board = visit(reports / "report.html"), pd.read_csv(reports / "leaderboard.csv")
    board["name"] = board["model"] + " + " + board["remedy"]
    scored = board[board["status"] == "ok"]
    metrics = page.eval_on_selector_all("#board thead th", "headings => headings.map(th => th.dataset.metric)")
    shown = pd.DataFrame(rows(page, "#board tbody tr"))
    assert list(shown[1]) == list(scored["name"])
    assert len(list(filter(None, metrics))) == 7
    for at, metric in enumerate(metrics):
        assert not metric or list(shown[at]) == [f"{value:.3f}" for value in scored[metric]]
    assert set(board["status"]) == {"ok", "failed", "not_applicable"}
    for cell in board[board["status"] != "ok"].itertuples():
        assert cell.note in page.inner_text(f"#leaderboard li:has-text('{cell.name}')")

    for ascending in (False, True):
        page.click("th[data-metric=recall_macro] button")
        values = [float(row[metrics.index("recall_macro")]) for row in rows(page, "#board tbody tr")]
        assert values == sorted(values, reverse=not ascending)
    page.check("#ties")
    assert page.locator("#board tbody tr:visible").count() == scored["tied_with_best"].sum() < len(scored)
    page.uncheck("#ties")
    page.fill("#filter", "TREE+under")
    assert [row[1] for row in rows(page, "#board tbody tr:not([hidden])")] == ["tree + undersample"]

    page.click("#board tbody tr:visible")
    page.wait_for_selector(SETTLED)
    own = read_csv(reports / "per_class.csv").query("model == 'tree' and remedy == 'undersample'")
    assert {row[0]: row[4] for row in rows(page, "#chosen tbody tr")} == {
        label: f"{f1:.3f}" for label, f1 in zip(own["class"], own["f1"], strict=True)
    }
    pairs = pd.read_parquet(reports / "predictions.parquet").query("model == 'tree' and remedy == 'undersample'")
    amounts = page.locator("#cell-confusion .mark-text.role-mark text")
    assert sorted(map(int, amounts.all_text_contents())) == sorted(pairs.value_counts(["truth", "predicted"]))
    page.click("#chosen label:has-text('Shares')")
    page.wait_for_selector(SETTLED)
    assert sum(int(text[:-1]) for text in amounts.all_text_contents()) == pytest.approx(400, abs=8)


def test_names_stay_text_and_every_view_draws_on_a_phone(awkward, visit):
    page = visit(awkward.paths.reports / "report.html", width=375)
    assert page.locator("section").count() == 8
    assert page.locator("img").count() == 0
    assert all(label in page.inner_text("#classes table") for label in awkward.labels)
    assert {"<b>size</b>", "a.b[0]", "__proto__"} <= {
        text.strip() for text in page.locator("#reasons text").all_text_contents()
    }
    page.click("#averages label:has-text('Recall')")
    page.click("#remedies label:has-text('MCC')")
    page.select_option("select[name=class]", "3")
    page.wait_for_selector(SETTLED)
    assert "Macro and weighted recall" in page.inner_text("#averages")
    assert "Macro and weighted F1" not in page.inner_text("#averages")
    assert_drawn(page)
    page.locator("#cell-confusion .mark-rect path").first.hover(force=True)
    assert "</script><img" in page.inner_text("#vg-tooltip-element")


TWO = {"no": 90, "yes": 30}
CASES = {
    "only the baseline": (TWO, ["models=majority", "remedies=none"], "does not beat chance"),
    "costs and no none": (
        TWO,
        ["models=softmax", "remedies=smote", "metric=cost", "costs=[{truth:yes,predicted:no,cost:5}]"],
        "lower is better",
    ),
    "a race and tuning": (
        {"no": 300, "yes": 100},
        [
            "models=[softmax,tree,knn,ovr_logistic,ovr_hinge,softmax_gd]",
            "remedies=[none,undersample]",
            "race.rungs=[200]",
            "tuning.trials=2",
            "tuning.models=1",
            "model.softmax_gd.max_iter=1",
        ],
        "lost a race",
    ),
    "time order and a tiny class": (
        TWO | {"odd": 2},
        ["models=[softmax,ovr_hinge,tree]", "remedies=[none,threshold]", "data.time=z", "metric=mcc"],
        "earliest rows",
    ),
    "fifty classes": (
        {f"class {at}": 8 + at // 5 for at in range(50)},
        ["models=softmax", "remedies=none"],
        "50 classes",
    ),
}


@pytest.mark.parametrize(("sizes", "overrides", "phrase"), CASES.values(), ids=CASES)
def test_unusual_runs(compare, visit, sizes, overrides, phrase):
    file = compare(sizes, *overrides).paths.reports / "report.html"
    page = visit(file)
    assert phrase in page.inner_text("main")
    assert file.stat().st_size < 5_000_000
    assert_drawn(page)
