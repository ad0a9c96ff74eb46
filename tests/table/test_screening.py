import numpy as np
import pandas as pd
import pytest

from evenhand.errors import UserError
from evenhand.settings import SplitSettings
from evenhand.table.splitting import split_rows

RANDOM = np.random.default_rng(1)


def named(result, kind):
    return {finding.column: finding.doubt for finding in result.findings if finding.kind == kind}


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("n", np.arange(200)),
        ("n", RANDOM.permutation(200) + 1000),
        ("n", np.cumsum(RANDOM.integers(1, 5, 200))),
        ("n", [f"{value:x}-K" for value in RANDOM.integers(0, 10**9, 200)]),
        ("n", RANDOM.integers(10**17, 10**18, 200)),
        ("PatientID", RANDOM.integers(0, 10**9, 200)),
    ],
)
def test_identifiers_are_left_out_unless_kept(prepared, noise, name, values):
    frame = noise().sort_values("label").assign(**{name: values})
    result = prepared(frame, target="label")
    assert result.columns[name] == "dropped"
    assert list(named(result, "identifier")) == [name]
    assert name in prepared(frame, target="label", keep=[name]).table.features


@pytest.mark.parametrize(
    "values",
    [
        RANDOM.normal(size=200),
        np.sort(RANDOM.normal(size=200)),
        RANDOM.choice(90_000, 200, replace=False),
        np.sort(RANDOM.choice(90_000, 200, replace=False)),
        np.arange(200) % 24,
        pd.date_range("2024-01-01", periods=200),
    ],
)
def test_a_measurement_stays_though_it_is_unique(prepared, noise, values):
    result = prepared(noise(paid=values), target="label")
    assert list(result.table.features) == ["x", "paid"]
    assert not any(finding.doubt for finding in result.findings)


def test_a_counter_within_each_class_is_left_out(prepared, noise):
    frame = noise().sort_values("label")
    assert prepared(frame.assign(n=frame.groupby("label").cumcount()), target="label").columns["n"] == "dropped"


def test_identifiers_are_found_in_a_file_that_was_oversampled(prepared, noise):
    frame = noise(code=[f"K{n}" for n in range(200)], n=range(200))
    frame = pd.concat([frame, *[frame[frame["label"] == "c"]] * 6])
    assert list(prepared(frame, target="label").table.features) == ["x"]


@pytest.mark.parametrize("codes", [{"a": 7, "b": 0.5, "c": 2}, {"a": "", "b": "late", "c": "lost"}])
def test_the_label_under_another_name_is_left_out_unless_kept(prepared, noise, codes):
    frame = noise(twin=lambda frame: frame["label"].map(codes))
    result, kept = prepared(frame, target="label"), prepared(frame, target="label", keep=["twin"])
    assert (result.columns["twin"], named(result, "leak")) == ("dropped", {"twin": False})
    assert "twin" in kept.table.features
    assert named(kept, "leak") == {"twin": True}


@pytest.mark.parametrize(
    "leak",
    [
        lambda frame: frame["label"].where(np.arange(2000) % 70 > 0, "b"),
        lambda frame: frame["label"].map({"a": 0, "b": 9, "c": 18}) + frame["x"],
        lambda frame: frame["label"] + (frame["x"] > 0).astype(str),
    ],
)
def test_a_near_perfect_column_stays_and_is_flagged(prepared, noise, leak):
    result = prepared(noise(2000, near=leak), target="label")
    assert "near" in result.table.features
    assert named(result, "leak") == {"near": True}


def test_a_leak_of_a_very_rare_class_is_flagged_and_noise_is_not(prepared, noise):
    rare = np.arange(20_000) % 1000 == 0
    frame = noise(20_000, label=np.where(rare, "fraud", "fine"), refund=lambda f: np.where(rare, 50 + f["x"], 0))
    frame["shop"] = RANDOM.integers(0, 3000, 20_000).astype(str).astype(object) + "s1"
    assert named(prepared(frame, target="label"), "leak") == {"refund": True}


def test_a_one_hot_copy_of_the_label_is_flagged(prepared, noise):
    frame = noise(label=np.resize(list("abcd"), 200))
    result = prepared(frame.join(pd.get_dummies(frame["label"], dtype=int)), target="label")
    assert ["'a', 'b', 'c', 'd' together" in finding.message for finding in result.findings if finding.doubt] == [True]


def mice(noise, **columns):
    random = np.random.default_rng(2)
    parts = {
        "gene": random.choice(["c", "t"], 400),
        "drug": random.integers(2, size=400),
        "task": random.choice(["CS", "SC"], 400),
    }
    return noise(400, **parts, cage=random.choice(list("pqr"), 400)).assign(**columns)


def test_columns_that_together_are_the_label_are_left_out_unless_kept(prepared, noise):
    frame = mice(noise, label=lambda f: f["gene"] + f["task"] + f["drug"].astype(str))
    result, kept = prepared(frame, target="label"), prepared(frame, target="label", keep=["gene", "drug", "task"])
    assert list(result.table.features) == ["x", "cage"]
    assert len(kept.table.features.columns) == 5
    for each in (result, kept):
        [message] = [finding.message for finding in each.findings if finding.doubt]
        assert message.startswith("'gene', 'drug', 'task' together spell out the label")
    assert "gene" in prepared(frame, target="label", drop=["drug"]).table.features


@pytest.mark.parametrize(
    ("label", "names"),
    [
        (lambda f: (f["gene"] == "c") ^ (f["drug"] == 1), "'gene', 'drug'"),
        (lambda f: (f["gene"] + f["task"] + f["cage"]).where(f.index % 80 > 0, "cCSp"), "'gene', 'task', 'cage'"),
    ],
)
def test_columns_that_together_all_but_tell_the_label_stay_and_are_flagged(prepared, noise, label, names):
    result = prepared(mice(noise, label=label), target="label")
    assert len(result.table.features.columns) == 5
    assert [finding.message.split(" together")[0] for finding in result.findings if finding.doubt] == [names]


@pytest.mark.parametrize(
    "betrayer", [lambda f: f["label"].map({"a": 5, "b": 3, "c": 4}), lambda f: f.groupby("label").cumcount()]
)
def test_the_test_rows_labels_have_no_say_in_which_columns_are_used(prepared, noise, betrayer):
    frame = noise().sort_values("label", ignore_index=True).assign(day=RANDOM.permutation(200), n=betrayer)
    changed = frame.assign(label=frame["label"].where(frame["day"] < 160, RANDOM.permutation(frame["label"])))
    first, second = (prepared(table, target="label", time="day") for table in (frame, changed))
    assert first.columns["n"] == "dropped"
    assert (first.columns, first.findings) == (second.columns, second.findings)


def test_a_copy_of_the_label_is_judged_on_the_training_rows_of_a_random_split(prepared, noise):
    frame = noise()
    test = split_rows(prepared(frame).table, SplitSettings(), 0).test
    frame["twin"] = frame["label"].mask(frame.index.isin(test), "b")
    assert prepared(frame, target="label").columns["twin"] == "dropped"


def test_no_usable_column_is_an_error_with_the_reasons(prepared, noise):
    with pytest.raises(UserError, match=r"No column is left.*row counter"):
        prepared(noise(x=range(200)))


def test_columns_are_judged_alike_in_blocks_and_one_by_one(prepared, noise, monkeypatch):
    frame = noise(town=RANDOM.choice(list("pqrs"), 200), count=RANDOM.integers(0, 9, 200))
    step = frame["label"].map({"a": 0, "b": 10, "c": 20})
    frame["amount"] = (step + RANDOM.random(200)).mask(RANDOM.random(200) < 0.01)
    frame["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(step + RANDOM.integers(0, 5, 200), "D")
    frame["code"] = frame["label"] + RANDOM.choice(["1", "2"], 200)
    frame = pd.concat([frame, frame[:7]])
    together = prepared(frame, target="label")
    assert set(named(together, "leak")) == {"amount", "day", "code"}
    assert together.table.groups[200:].tolist() == together.table.groups[:7].tolist()
    monkeypatch.setattr("evenhand.table.grouping.BLOCK_CELLS", 0)
    assert prepared(frame, target="label").findings == together.findings
