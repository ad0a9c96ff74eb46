"""`evenhand check`."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact
from sklearn.metrics import f1_score

import evenhand
from evenhand.champion.profile import Rates
from evenhand.champion.profiling import Context, summarise_column
from evenhand.champion.store import save_champion
from evenhand.errors import UserError
from evenhand.monitoring.changes import changed
from evenhand.monitoring.checkup import check_up
from evenhand.monitoring.drift import check_column
from evenhand.monitoring.new_table import read_new_table
from evenhand.project.commands import check
from evenhand.report.check_page import answers, as_json
from evenhand.scoring.grouped import Grouping
from evenhand.table.intake import NewRows

RARE = "<b>churn</b>"


def month(rows, seed, start="2025-03-01", visits=1, share=0.2):
    random = np.random.default_rng(seed)
    who = np.arange(rows) // visits
    rare = random.random(rows) < share
    return pd.DataFrame(
        {
            "income": (random.normal(50_000 - 20_000 * rare, 8000)[who] + random.normal(0, 500, rows)).round(),
            "age": random.integers(18, 80, rows)[who],
            "paid": random.choice(["yes", "no"], rows)[who],
            "day": (pd.Timestamp(start) + pd.to_timedelta(random.integers(0, 30, rows), "D")).astype(str),
            "who": [f"p{seed}-{number}" for number in who],
            "label": np.where(rare[who], RARE, "stay"),
        }
    )


def trained(table, model="softmax", data=None, **settings):
    cheap = {"remedies": ["none"], "split": {"folds": 2}, "refits": 1, "jobs": 1, "cache_gb": 0}
    data = data or {"drop": ["who"]}
    return evenhand.compare(table, "label", models=[model], data=data, **cheap, **settings).champion.predictor_


@pytest.fixture(scope="module")
def predictor():
    return trained(month(800, 0, "2024-01-01"))


@pytest.fixture(scope="module")
def majority():
    return trained(month(100, 0, "2024-01-01"), "majority")


def checked(rows, *predictors):
    return check_up(*(read_new_table(own, NewRows.of(rows)) for own in predictors))


@pytest.fixture
def command(predictor, save, tmp_path):
    def run(rows, against=None):
        save_champion(predictor, tmp_path / "this")
        if against:
            save_champion(against, tmp_path / "other")
        status = check.run(tmp_path / "this", save(rows), tmp_path / "out", against and tmp_path / "other")
        return status, json.loads((tmp_path / "out" / "check.json").read_bytes())

    return run


def test_a_like_month_passes_though_its_dates_have_moved_on(command, predictor):
    rows = month(600, 1)
    status, found = command(rows)
    assert (status, found["drifted"], found["holds"], found["against"]) == (0, [], True, None)
    expected = f1_score(rows["label"], predictor.predict(rows)["prediction"], average="macro")
    assert found["scores"]["f1_macro"] == pytest.approx(expected)


def test_without_labels_only_drift_is_judged(command, majority):
    status, found = command(month(300, 2).drop(columns="label").eval("income = income / 1000"), majority)
    assert (status, found["drifted"]) == (3, ["income"])
    assert found["holds"] is found["scores"] is found["against"] is None
    assert found["dependence"]["income"] > 0.2 > found["dependence"]["age"]
    assert "cannot be compared" in found["notes"][0]


@pytest.mark.parametrize(
    ("column", "change", "said"),
    [
        ("age", lambda rows: rows["age"] + 12, "of rows, against"),
        ("income", lambda rows: np.nan, "Blank: 100% of rows, against 0% in training."),
        ("income", lambda rows: "ask " + rows["paid"], "'ask "),
        ("paid", lambda rows: rows["paid"].mask(rows.index % 10 == 0, "part"), "part"),
        ("paid", lambda rows: rows["paid"].map({"yes": "ja", "no": "nein"}), "ja"),
        ("day", lambda rows: "1971-01-02", "Before 2024-01-01"),
    ],
)
def test_a_changed_or_ruined_column_is_named_alone(predictor, column, change, said):
    found = as_json(checked(month(400, 3).assign(**{column: change}), predictor))
    assert found["drifted"] == [column]
    assert said in found["changes"][column]


def test_one_odd_cell_or_label_is_no_alarm(predictor):
    rows = month(12, 4)
    rows.loc[0, ["income", "paid", "label"]] = [np.nan, "maybe", "sty"]
    checkup = checked(rows, predictor)
    assert (checkup.alarm, checkup.scored.strangers) == (False, {"sty": 1})


def test_a_class_that_is_now_missed_breaks_the_promise_with_no_drift(command, tmp_path):
    rows = month(1000, 5)
    rows.loc[rows.index % 3 == 0, "label"] = RARE
    status, found = command(rows)
    assert (status, found["drifted"], found["holds"]) == (3, [], False)
    assert "recall" in next(own["fallen"] for own in found["classes"] if own["label"] == RARE)
    page = (tmp_path / "out" / "check.html").read_text(encoding="utf-8")
    assert "The scores do not hold." in page
    assert RARE not in page
    assert "&lt;b&gt;churn" in page


def test_a_new_class_breaks_the_promise_and_wholly_other_labels_are_refused(predictor):
    rows = month(300, 6)
    assert checked(rows.assign(label=rows["label"].mask(rows.index < 20, "paused")), predictor).holds is False
    with pytest.raises(UserError, match="'label' holds 'gone', but the champion's classes are"):
        checked(rows.assign(label="gone"), predictor)


def test_the_difference_is_this_champions_metric_less_the_others(command, predictor, majority):
    rows = month(400, 7)
    _, found = command(rows, majority)
    this, other = (f1_score(rows.label, own.predict(rows).prediction, average="macro") for own in (predictor, majority))
    assert found["against"]["difference"] == pytest.approx(this - other)
    assert 0 < found["against"]["low"] < this - other < found["against"]["high"]
    assert answers(checked(rows, majority, predictor))[-1].claim == "The other champion is better."
    assert answers(checked(rows, predictor, predictor))[-1].claim == "Neither champion is clearly better."


def test_a_loss_is_better_when_lower_and_rows_are_weighed_as_promised(majority):
    data = {"drop": ["who"], "prevalence": [{"label": RARE, "share": 0.02}]}
    predictor = trained(month(600, 0, share=0.5), data=data, metric="brier")
    checkup = checked(month(2000, 8, share=0.5), predictor, majority)
    assert checkup.holds
    assert checkup.against.high < 0
    assert checkup.against.this == pytest.approx(checkup.scored.scores["brier"], abs=1e-6)
    assert answers(checkup)[-1].claim == "This champion is better."


def test_a_file_of_one_class_is_judged_by_that_class_alone():
    predictor = trained(month(400, 0), metric="roc_auc_macro")
    assert checked(month(60, 1, share=0), predictor).holds


def test_a_champion_with_no_profile_gives_scores_and_ruined_columns(predictor):
    checkup = checked(month(200, 9).assign(age=lambda rows: rows["paid"]), replace(predictor, profile=None))
    assert (checkup.drifted, checkup.holds) == (["age"], None)
    assert checkup.scored.scores["f1_macro"] > 0.7
    assert "Run the comparison again" in checkup.notes[0]


def test_a_few_large_groups_raise_no_alarm_with_or_without_their_column():
    predictor = trained(month(800, 0, visits=20), data={"group": "who"})
    files = [month(300, seed, visits=20) for seed in range(1, 7)]
    assert not any(checked(own, predictor).alarm for rows in files for own in (rows, rows.drop(columns="who")))
    assert checked(files[0].eval("age = age + 70"), predictor).drifted == ["age"]


def test_rows_that_repeat_for_want_of_values_are_not_taken_for_copies():
    def coarse(seed):
        return month(800, seed).drop(columns="day").eval("income = income // 20000 \n age = age // 20")

    rows, predictor = coarse(1), trained(coarse(0))
    assert checked(rows.assign(paid=rows["paid"].mask(rows.index % 3 == 0, "yes")), predictor).drifted == ["paid"]


def test_bad_places_and_empty_files_are_refused(command, save, tmp_path):
    with pytest.raises(UserError, match="no rows"):
        command(month(5, 0).head(0))
    with pytest.raises(UserError, match="--out must name a folder"):
        check.run(tmp_path / "this", save(month(5, 0)), save("x", "taken"))


@pytest.mark.parametrize(("training", "later"), [(40, 2000), (2000, 15), (300, 300)])
def test_unchanged_columns_are_called_changed_no_more_often_than_asked(training, later):
    random, alarms = np.random.default_rng(0), []
    draws = {
        "number": lambda rows: random.lognormal(size=rows).round(1),
        "category": lambda rows: random.zipf(1.3, rows).astype(str),
    }
    for kind in [*draws] * 50:
        before, after = pd.Series(draws[kind](training)), pd.Series(draws[kind](later))
        summary = summarise_column(before, kind, Context(Grouping(np.arange(training)), np.zeros(training, int)))
        alarms.append(check_column(after, summary, before.unique(), Grouping(np.arange(later)), 0.05).drifted)
    assert np.mean(alarms) <= 0.05


def test_the_test_is_fishers_and_a_slight_change_never_counts():
    before, after = Rates(values=[0.2], worth=[100]), Rates(values=[0.4], worth=[50])
    luck = fisher_exact([[20, 30], [20, 80]], alternative="greater").pvalue
    assert [changed(before, after, luck * factor)[0] for factor in (1.01, 0.99)] == [1, 0]
    assert changed(Rates(values=[0.5], worth=[1e6]), Rates(values=[0.52], worth=[1e6]), 0.05)[0] == 0
