import json
import re
from dataclasses import replace
from html import unescape
from xml.etree import ElementTree

import pandas as pd
import psutil
import pytest
import vl_convert
from dvc_render import VegaRenderer
from markdown_it import MarkdownIt
from sklearn.metrics import f1_score

from evenhand.files import read_csv
from evenhand.findings import Finding
from evenhand.report import vega
from evenhand.report.documents import write_report
from evenhand.report.notebook import notebook_view
from evenhand.report.rendering import escape_latex, escape_markdown
from evenhand.report.sections import verdict
from evenhand.report.terminal import closing_lines
from evenhand.report.wording import joined, percent, score

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def texts(svg):
    return [text.text.strip() for text in ElementTree.fromstring(svg).findall(".//{*}text") if text.text]


def test_committed_files_do_not_change_between_runs_and_stale_ones_go(awkward):
    reports = awkward.paths.reports

    def committed():
        return {file: file.read_bytes() for file in [reports / "report.md", *reports.glob("*/*")]}

    before = committed()
    (reports / "figures" / "old.svg").touch()
    comparison = awkward.study.comparison
    slower = replace(comparison, timing=replace(comparison.timing, seconds={"train": 99.5}))
    execution = awkward.study.execution.model_copy(update={"command": "evenhand run out=elsewhere"})
    write_report(slower, reports, awkward.paths.champion, execution)
    assert len(before) == 10
    assert committed() == before
    assert "out=elsewhere" in (reports / "report.html").read_text(encoding="utf-8")


def test_names_stay_text_in_the_short_form_and_its_figures(awkward):
    reports = awkward.paths.reports
    blocks = MARKDOWN.parse((reports / "report.md").read_text(encoding="utf-8"))
    parts = [part for block in blocks for part in block.children or [block]]
    assert set(awkward.labels) <= {part.content for part in parts if part.type == "text"}
    assert not [part for part in parts if part.type.startswith("html")]
    assert [part.attrs["href"] for part in parts if part.type == "link_open"] == ["leaderboard.csv"]
    figures = [(reports / part.attrs["src"]).read_text(encoding="utf-8") for part in parts if part.type == "image"]
    assert f"{awkward.finished[0].scores['f1_macro']:.3f}" in texts(figures[2])
    assert {"constructor", "'+datum.x+\""} <= set(texts(figures[0]))


def test_every_form_gives_the_same_advice(decided):
    said, comparison = verdict.summarise(decided), decided.study.comparison
    short = MARKDOWN.render((decided.paths.reports / "report.md").read_text(encoding="utf-8"))
    page = (decided.paths.reports / "report.html").read_text(encoding="utf-8")
    lines = "\n".join(closing_lines(comparison, decided.study.execution))
    assert len(said.points) == 5
    for form, call in [
        *((own, "evenhand predict") for own in (short, page, lines)),
        *((own, "result.champion.predict") for own in (notebook_view(comparison), " ".join(closing_lines(comparison)))),
    ]:
        text = unescape(form).replace("“", '"').replace("”", '"')
        for part in (part for point in (said.use, *said.points, *said.asides) for part in point):
            assert part.replace("“", '"').replace("”", '"') in text
        assert all(score(value) in text for own in said.scores for value in (own.value, own.low, own.high))
        assert call in text


def test_the_closing_lines_hold_every_doubt(awkward):
    comparison = awkward.study.comparison
    findings = Finding("leak", None, "A leak.", doubt=True), Finding("gap", None, "A trifle.")
    lines = list(closing_lines(replace(comparison, split=replace(comparison.split, findings=findings))))
    assert lines[0] == f"Champion: {comparison.verdict.name}"
    assert "Doubt: A leak." in lines
    assert "trifle" not in "".join(lines)
    assert any(line.startswith("Failed: knn+undersample: ") for line in lines)


def test_the_short_form_keeps_its_spaces_and_lines_with_many_classes(crowded):
    text = (crowded.paths.reports / "report.md").read_text(encoding="utf-8")
    assert "Precision against recall for the weakest classes; dots" in text
    assert "No rows were set aside" in text
    assert not re.findall(r"[a-z]\.[A-Z]|\w  +\w", text)
    assert MARKDOWN.render(text).count("<table>") == text.count("\n|---")


def test_the_segments_file(decided, awkward):
    table, own = read_csv(decided.paths.reports / "segments.csv"), decided.predictions
    assert list(table)[:6] == ["column", "value", "rows", "f1_macro", "f1_macro_low", "f1_macro_high"]
    wards = pd.read_csv(decided.paths.root / "table.csv")["ward"].to_numpy()[decided.table.rows[own.positions]]
    for row in table[table["column"] == "ward"].to_dict("records"):
        truth, predicted = own.truth[wards == row["value"]], own.predicted[wards == row["value"]]
        assert (row["rows"], row["differs"]) == (len(truth), row["value"] == "=<i>north")
        assert row["f1_macro"] == pytest.approx(f1_score(truth, predicted, average="macro"), abs=1e-6)
        assert row["flag_rate:left"] == pytest.approx((predicted == decided.labels.index("left")).mean(), abs=1e-6)
    assert table.groupby("column")["rows"].sum().tolist() == [len(wards)] * 2
    assert read_csv(awkward.paths.reports / "segments.csv").empty


@pytest.mark.parametrize("name", ["confusion", "precision_recall", "macro_weighted"])
def test_dvc_fills_and_draws_each_template_for_two_revisions(awkward, name):
    folder = awkward.paths.reports / "plots"
    rows = pd.read_csv(folder / f"{name}.csv", dtype=str).to_dict("records")
    points = [row | {"rev": rev} for rev in ("HEAD", "workspace") for row in rows]
    renderer = VegaRenderer(points, name, template=str(folder / f"{name}.vl.json"))
    spec = renderer.get_filled_template()
    assert "</script" not in json.dumps(spec)
    figure = {
        "confusion": str(awkward.confusion.max()),
        "macro_weighted": f"{awkward.finished[0].scores['f1_macro']:.3f}",
    }
    drawn = texts(vl_convert.vegalite_to_svg(spec))
    assert {"HEAD", "workspace"} <= set(drawn)
    assert drawn.count(figure.get(name, "Recall")) >= 2


@pytest.mark.parametrize("fault", ["raise ValueError('no room')", "import os; os.kill(os.getpid(), 9)"])
def test_a_fault_in_the_renderer_costs_only_the_charts(awkward, tmp_path, monkeypatch, capsys, visit, fault):
    (tmp_path / "vl_convert.py").write_text(fault, encoding="utf-8")
    champion, reports = awkward.paths.champion, tmp_path / "reports"
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr(vega.Renderer, "_bundled", "")
    execution = awkward.study.execution.model_copy(update={"home": tmp_path})
    write_report(awkward.study.comparison, reports, champion, execution)
    assert "the chart renderer failed" in capsys.readouterr().err
    assert not (tmp_path / ".evenhand").exists()
    assert "No chart" in texts((reports / "figures" / "remedies.svg").read_text(encoding="utf-8"))[0]
    page = visit(reports / "report.html")
    assert "The charts are missing" in page.inner_text("main")
    assert page.locator("#chosen [data-slot=classes] tr").count() == 4


def test_a_run_that_fails_leaves_no_renderer_waiting():
    before = set(psutil.Process().children())
    with pytest.raises(KeyboardInterrupt), vega.Renderer():
        (child,) = set(psutil.Process().children()) - before
        raise KeyboardInterrupt
    assert not child.is_running()


@pytest.mark.parametrize("text", ["_a_ __b__ c_d", "`x` ~~y~~", "![a](b)", "&amp; <i>", "a\\|b", "# $x$", ">50K"])
def test_markdown_reads_back_what_was_escaped(text):
    parts = MARKDOWN.parse(escape_markdown(text))[1].children
    assert [(part.type, part.content) for part in parts] == [("text", text)]


def test_latex_escapes():
    assert escape_latex("\\input{x} 5% a_b\n\n$&#^~") == (
        r"\textbackslash{}input\{x\} 5\% a\_b \$\&\#\textasciicircum{}\textasciitilde{}"
    )


def test_rounding_never_hides_a_difference_from_none_or_all():
    assert [percent(share) for share in (0, 0.0004, 0.05, 0.5, 0.996, 0.9999, 1)] == (
        ["0%", "under 0.1%", "5.0%", "50%", "99.6%", "over 99.9%", "100%"]
    )
    assert score(-0.0001) == "0.000"
    assert [joined("abcd"[:size], most=2) for size in range(1, 5)] == ["a", "a and b", "a, b and c", "a, b and 2 more"]
