"""The report in a real browser, with no network."""

import re
from dataclasses import replace

import pandas as pd
import pytest

from evenhand.files import read_csv
from evenhand.report.documents import write_report

SETTLED = "body[aria-busy=false]"
PHONE = {"width": 375, "height": 812}


def report_of(results):
    return results.paths.reports / "report.html"


def rows(page, selector):
    script = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent.trim()))"
    return page.eval_on_selector_all(selector, script)


def unfold(page, selector="details"):
    opening = "fold => fold.open || new Promise(done => { fold.ontoggle = done; fold.open = true; })"
    page.eval_on_selector_all(selector, f"folds => Promise.all(folds.map({opening}))")
    page.wait_for_selector(SETTLED)


def is_in_view(element):
    """On the screen, and neither scrolled out of its box nor covered."""
    return element.evaluate(
        """element => {
            const { x, y, width, height } = element.getBoundingClientRect();
            return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        }"""
    )


def assert_drawn(page):
    unfold(page)
    figures = page.locator("figure:visible")
    assert figures.count() == page.locator("figure:visible svg.marks").count() > 0
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert not re.findall(r"\b(?:NaN|undefined|None|nan|null)\b", page.inner_text("main"))


@pytest.mark.parametrize("screen", [{"width": 1280, "height": 720}, PHONE])
def test_the_first_screen_recommends_in_plain_words(decided, visit, screen):
    page, expected = visit(report_of(decided), **screen), decided.verdict.expected.scores
    assert page.inner_text("h1").startswith(("Use softmax", "Use the blend of softmax"))
    for shown, metric in zip(page.locator(".score .value").all(), ("f1_macro", "f1_weighted"), strict=True):
        figures = [f"{expected[metric + end]:.3f}" for end in ("", "_low", "_high")]
        assert re.findall(r"\d\.\d+", shown.inner_text()) == figures
    assert re.search(r"class is “left”.* takes \d+% for “stayed”", page.inner_text(".weakest"), re.DOTALL)
    assert re.fullmatch(r"evenhand predict \S*models/champion new.csv --out \S+", page.inner_text(".predict code"))
    assert all(map(is_in_view, page.locator("h1, .why, .score .value, .weakest, .predict code").all()))
    assert not re.search(r"\bcells?\b|the say|out.of.fold", page.inner_text("#verdict"))


def test_folded_charts_are_drawn_only_when_opened(awkward, visit):
    page = visit(report_of(awkward))
    assert page.evaluate("document.body.scrollHeight") < 4500
    assert page.locator("svg").count() == page.locator("svg:visible").count() == 1
    page.click("#methods summary")
    page.wait_for_selector("#methods svg")
    assert page.locator("#averages svg").count() == 0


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
    assert {row[0]: row[4] for row in rows(page, "#chosen [data-slot=classes] tr")} == {
        label: f"{f1:.3f}" for label, f1 in zip(own["class"], own["f1"], strict=True)
    }
    pairs = pd.read_parquet(reports / "predictions.parquet").query("model == 'tree' and remedy == 'undersample'")
    amounts = page.locator("#chosen .matrix td[title]")
    counts = [int(text) for text in amounts.all_text_contents() if text != "0"]
    assert sorted(counts) == sorted(pairs.value_counts(["truth", "predicted"]))
    page.click("#chosen label:has-text('Shares')")
    page.wait_for_selector(SETTLED)
    assert sum(int(text.strip("<%")) for text in amounts.all_text_contents()) == pytest.approx(400, abs=8)


def test_a_sorted_leaderboard_shows_its_top_and_keeps_names_in_view_on_a_phone(awkward, visit):
    page = visit(report_of(awkward), **PHONE)
    page.locator("#board").evaluate("table => { table.scrollIntoView(); table.parentElement.scrollTo(9999, 9999); }")
    assert not is_in_view(page.locator("#board tbody th").first)
    page.click("th[data-metric=accuracy] button")
    assert page.locator("#board").evaluate("table => table.parentElement.scrollLeft") > 300
    assert all(map(is_in_view, page.locator("#board tbody th button").all()[:3]))


def test_candidates_are_marked_by_a_requirement_whose_price_is_stated(decided, visit):
    page, own = visit(report_of(decided)), read_csv(decided.paths.reports / "per_class.csv").query("`class` == 'left'")
    recalls = dict(zip(own["model"] + " + " + own["remedy"], own["recall"], strict=True))
    marks = {row[1]: row[2:4] for row in rows(page, "#board tbody tr")}
    assert marks == {name: ["✓ yes" if value >= 0.85 else "no", f"{value:.3f}"] for name, value in recalls.items()}
    assert {mark for mark, _ in marks.values()} == {"✓ yes", "no"}
    for part in ("#verdict", "#leaderboard"):
        assert f"The requirement costs {decided.verdict.price.amount:.3f} in macro F1" in page.inner_text(part)


def test_the_threshold_chart_marks_the_requirement_and_gives_values_on_hover(decided, visit):
    chart = visit(report_of(decided)).locator("[data-slot=thresholds]")
    assert {"required recall of 85%", "as often as the champion"} <= set(chart.locator("text").all_text_contents())
    chart.locator("svg").hover()
    values = dict(rows(chart.page, "#vg-tooltip-element tr"))
    own, left = decided.predictions, decided.labels.index("left")
    recall = (own.probabilities[own.truth == left, left] >= float(values["threshold"])).mean()
    assert float(values["recall"]) == pytest.approx(recall, abs=0.001)


def test_budgets_queues_and_segments_show_what_was_worked_out(decided, visit):
    page, own, left = visit(report_of(decided)), decided.predictions, decided.labels.index("left")
    assert "you asked for 90%" in page.locator("#review text").all_text_contents()
    alone = (own.confidence >= decided.verdict.review.bar)[own.truth == left].mean()
    assert float(rows(page, "#by-bar tbody tr")[0][2].partition("%")[0]) == pytest.approx(100 * alone, abs=0.51)
    assert "Where “ward” is “=<i>north”" in page.inner_text("#segments")
    assert {row[0] for row in rows(page, "#segments tbody tr") if "▼" in "".join(row)} == {"=<i>north"}
    page.click("nav a:text('Budget')")
    page.select_option("#by-budget select", label="stayed")
    top = (-own.probabilities[:, 1 - left]).argsort()[: len(own.truth) // 2]
    assert rows(page, "#by-budget tbody tr")[-1][1].startswith(f"{(own.truth[top] != left).mean():.0%}")
    assert_drawn(page)


@pytest.mark.parametrize("screen", [{}, PHONE])
def test_many_classes_stay_legible(crowded, visit, screen):
    page, names = visit(report_of(crowded), **screen), set(crowded.labels)
    assert page.evaluate("document.body.scrollHeight") < 4500
    pair, both_ways = rows(page, ".pairs tbody tr")[0], crowded.mistakes + crowded.mistakes.T
    assert int(pair[2]) + int(pair[4]) == both_ways[tuple(map(crowded.labels.index, pair[:2]))] == both_ways.max()
    assert set(page.locator("#close-up option").all_text_contents()) == names
    page.click("#classes th:has-text('recall') button")
    recalls = [float(row[3]) for row in rows(page, "#classes > details > .scroll tbody tr")]
    assert recalls == sorted(recalls, reverse=True)

    page.click("summary:text('The confusion matrix')")
    page.locator("#confusion .matrix").evaluate("box => { box.scrollIntoView(); box.scrollTo(1e5, 1e5); }")
    for labels in map(page.locator, ("#confusion thead span", "#confusion tbody span")):
        assert set(labels.all_text_contents()) == names
        assert is_in_view(labels.last)
        assert labels.last.evaluate(
            "name => name.scrollWidth <= name.clientWidth && name.scrollHeight <= name.clientHeight"
        )


def test_it_names_the_families_that_a_remedy_hurt(awkward, tmp_path, visit):
    comparison = awkward.study.comparison
    change = {"tree": -0.2, "bagging": -0.02, "softmax": 0.2, None: -0.1}
    effects = [
        own
        | {f"effect{end}": change.get(own["model"], 0) + by for end, by in (("", 0), ("_low", -0.05), ("_high", 0.05))}
        for own in comparison.evaluation.effects
    ]
    changed = replace(comparison, evaluation=replace(comparison.evaluation, effects=effects))
    write_report(changed, tmp_path, awkward.paths.champion, awkward.study.execution)
    record = next(row for row in rows(visit(tmp_path / "report.html"), ".records tr") if row[0] == "undersample")
    assert record[2] == "softmax regression softmax +0.200 ▲"
    assert record[3] == "single trees tree \N{MINUS SIGN}0.200 ▼forests bagging \N{MINUS SIGN}0.020"


def test_section_links_jump_in_a_frame_like_that_of_mlflow(awkward, visit, tmp_path):
    (host := tmp_path / "host.html").write_text(
        '<body aria-busy="false"><iframe sandbox="allow-scripts" width=900 height=600>', encoding="utf-8"
    )
    page, show = visit(host), "(frame, html) => frame.src = URL.createObjectURL(new Blob([html], {type: 'text/html'}))"
    page.locator("iframe").evaluate(show, report_of(awkward).read_text(encoding="utf-8"))
    frame = page.frame_locator("iframe")
    frame.locator(SETTLED).wait_for()
    frame.locator("nav a:text('Macro or weighted')").click()
    frame.locator("#averages svg").first.wait_for()
    assert is_in_view(frame.locator("#averages h2"))
    assert not is_in_view(frame.locator("h1"))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_page_and_its_charts_follow_the_colour_scheme(decided, visit, scheme):
    def lightness(colour):
        return sum(map(float, re.findall(r"[\d.]+", colour)[:3])) / 765

    page = visit(report_of(decided), scheme=scheme)
    unfold(page)
    paper = lightness(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert (paper < 0.15) if scheme == "dark" else (paper > 0.95)
    script = "all => [...new Set(all.map(own => getComputedStyle(own)[own.tagName === 'text' ? 'fill' : 'color']))]"
    inks = page.eval_on_selector_all("svg text, main :is(h1, h2, p, b, a, th, td, select, code)", script)
    assert min(abs(lightness(ink) - paper) for ink in inks) > 0.4


def test_names_stay_text_and_every_view_draws_on_a_phone(awkward, visit):
    page = visit(report_of(awkward), **PHONE)
    unfold(page)
    assert page.locator("img").count() == 0
    for part in ("#classes table", "#confusion", "#by-bar"):
        assert all(label in page.inner_text(part) for label in awkward.labels)
    assert all(name in page.text_content("#reasons") for name in ("<b>size</b>", "a.b[0]", "__proto__"))
    page.click("#averages label:has-text('Recall')")
    page.click("#remedies label:has-text('MCC')")
    page.select_option("#close-up select", label="constructor")
    assert_drawn(page)
    assert "Macro and weighted recall" in page.inner_text("#averages")
    assert "Macro and weighted F1" not in page.inner_text("#averages")
    assert "constructor" in page.text_content("[data-slot=precision_recall] svg")


TWO = {"no": 90, "yes": 30}
CASES = {
    "only the baseline": (TWO, ["models=majority", "remedies=none"], "Do not use a model yet"),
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
    "a dozen rows": ({"no": 8, "yes": 5}, ["models=softmax", "remedies=none", "data.segments=[x]"], "likeliest 100%"),
    "a budget at real shares, by a metric of probabilities": (
        {"no": 200, "yes": 200},
        [
            *("models=softmax", "remedies=none", "metric=brier", "require=[{label:yes,rate:0.05}]"),
            *("data.prevalence=[{label:yes,share:0.04}]", "review.accuracy=0.9999", "split.repeats=2"),
        ],
        "“yes” with 4.0%",
    ),
}


@pytest.mark.parametrize(("sizes", "overrides", "phrase"), CASES.values(), ids=CASES)
def test_unusual_runs(compare, visit, sizes, overrides, phrase):
    page = visit(report_of(compare(sizes, *overrides)))
    assert_drawn(page)
    assert phrase in page.inner_text("main")
