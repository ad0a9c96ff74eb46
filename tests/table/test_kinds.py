import numpy as np
import pandas as pd
import pytest

from evenhand.errors import UserError

KINDS = [
    ("number", ["1.5", " ", "?", "2", "NA", "inf"]),
    ("number", ["12 kg", "7.5 kg", "9kg"]),
    ("number", ["$1,200.50", "$7.00"]),
    ("number", [*map(str, range(0, 60, 3)), "refused"]),
    ("number", ["4 days 06:04:38", "0 days 00:00:05"]),
    ("number", ["1h 30m", "45 mins", "2 days"]),
    ("number", [*map(str, np.linspace(1, 2, 198)), "E01", "E02"]),
    ("number", [*map(str, range(99)), *map(str, range(100)), "l2"]),
    ("category", [*(f"{250 + n}.01" for n in range(98)), "V45"]),
    ("category", [*map(str, range(99201, 99260)), "3074F"]),
    ("category", ["5 m", "2 km"]),
    ("category", ["2", "3", "4", "5more"]),
    ("category", ["0", "1", "2", "3+"]),
    ("category", ["1st", "2nd", "3rd"]),
    ("category", ["10-19", "20-29"]),
    ("category", ["02134", "10001", "94110"]),
    ("category", ["true", "false"]),
    ("category", ["None", "NA", "Some"]),
    ("category", ["Jan", "Feb", "May"]),
    ("category", ["1.2.3", "1.10.2", "2.0.1"]),
    ("category", ["No internet service at all", "Yes"]),
    ("category", ["x", ""]),
    ("date", ["2024-01-31", "", "2023-05-06 10:00"]),
    ("date", ["20240131", "20230506"]),
    ("date", ["07Nov2023:11:28:05", "08Nov2023:01:00:00"]),
    ("date", ["20231107112805", "20231108010000"]),
    ("text", [f"the part broke after {n} days" for n in range(200)]),
    ("dropped", ["7"]),
    ("dropped", ["", "?"]),
]


@pytest.mark.parametrize(("kind", "cells"), KINDS)
def test_kind(prepared, noise, kind, cells):
    assert prepared(noise(c=np.resize(cells, 200)), target="label").columns["c"] == kind


def test_a_category_may_have_thousands_of_levels(prepared, noise):
    result = prepared(noise(6000, shop=[f"The Corner Shop {n % 2500}" for n in range(6000)]), target="label")
    assert result.columns["shop"] == "category"


def test_codes_that_are_too_rare_for_a_sample_still_make_a_category(prepared, noise):
    codes = np.resize([f"{250 + n}.10" for n in range(200)], 9000)
    codes[1:6] = ["V45", "V58.1", "E909", "V10", "E88"]
    read = prepared(noise(9000, diagnosis=codes), target="label").table.features["diagnosis"]
    assert read.tolist() == codes.tolist()


def test_durations_are_seconds_whether_written_or_typed(prepared, conformed, noise):
    frame = noise(wait=pd.to_timedelta([4 * 86_400, *np.random.default_rng(0).integers(-1e5, 1e6, 199)], "s"))
    for trained, given in ((frame, frame.to_parquet()), (frame.to_parquet(), frame)):
        result = prepared(trained, target="label")
        for read in (result.table.features, conformed(given, result.schema)):
            assert read["wait"].tolist() == frame["wait"].dt.total_seconds().tolist()


def test_a_number_column_remembers_its_sign_and_its_stray_words(prepared, noise):
    notation = prepared(noise(c=["refused", *(f"${n % 50}" for n in range(199))]), target="label").schema.notation("c")
    assert (notation.symbol, notation.strays) == ("$", ("refused",))


@pytest.mark.parametrize(
    ("known", "given", "read"),
    [
        (["yes", "no", "maybe"], ["Y", "n"], ["yes", "no"]),
        (["Y", "N"], ["True", "no"], ["Y", "N"]),
        (["N", "S", "T"], ["no", "yes"], ["no", "yes"]),
        (["M", "F"], ["no", "0"], ["no", "0"]),
    ],
)
def test_letters_are_truth_values_only_in_a_column_of_truth_values(prepared, read_frame, noise, known, given, read):
    schema = prepared(noise(c=np.resize(known, 200)), target="label").schema
    assert read_frame(pd.DataFrame({"x": 0, "c": given}), schema)["c"].tolist() == read


def test_integer_codes_become_categories_when_named(prepared, noise):
    table = prepared(noise(c=np.resize(["3", "3.0", "10"], 200)), target="label", categorical=["c"]).table
    assert set(table.features["c"]) == {"3", "10"}


def test_unreadable_cells_are_missing_and_named(prepared, noise):
    result = prepared(noise(c=["about 5", *np.linspace(0, 1, 199)]), target="label")
    assert np.isnan(result.table.features["c"][0])
    assert ["'about 5'" in finding.message for finding in result.findings if finding.kind == "unreadable"] == [True]


def test_a_stray_spelling_joins_the_usual_one_but_common_ones_stay_apart(prepared, noise):
    result = prepared(noise(c=["YES"] + ["Yes"] * 99 + ["a"] * 50 + ["A"] * 50), target="label")
    assert result.table.features["c"].value_counts().to_dict() == {"Yes": 100, "a": 50, "A": 50}
    assert [finding.column for finding in result.findings if finding.kind == "spelling"] == ["c"]


def test_an_ambiguous_mark_is_settled_by_other_columns_or_by_the_setting(prepared):
    rows = "".join(f"1,{n}25;{{}};{'ab'[n % 2]}\n" for n in range(6))
    assert prepared("a;b;y\n" + rows.replace("{}", "2,5")).table.features["a"][0] == 1.025
    assert prepared("a;b;y\n" + rows.replace("{}", "2.5")).table.features["a"][0] == 1025
    with pytest.raises(UserError, match=r"1,025 could be.*data\.decimal"):
        prepared("a;b;y\n" + rows.replace("{}", "2"))
    assert prepared("a;b;y\n" + rows.replace("{}", "2"), decimal="comma").table.features["a"][0] == 1.025


def test_an_ambiguous_date_is_settled_by_one_late_cell_or_by_the_setting(prepared, noise):
    dates = ["01/02/2024", "03/04/2024"] * 1500
    with pytest.raises(UserError, match=r"01/02/2024.*data\.day_first"):
        prepared(noise(3000, d=dates), target="label")
    told = prepared(noise(3000, d=dates), target="label", day_first=False)
    shown = prepared(noise(3000, d=[*dates[:-1], "13/01/2024"]), target="label")
    assert told.table.features["d"][0] == pd.Timestamp("2024-01-02")
    assert shown.table.features["d"][0] == pd.Timestamp("2024-02-01")


def test_parquet_types_are_respected(prepared, noise):
    frame = noise(
        flag=np.resize([True, False], 200),
        code=pd.Categorical(np.resize(["1", "2", "3"], 200)),
        count=pd.array(np.resize([1, None, 5], 200), "Int64"),
        moment=pd.date_range("2024-01-01 09:00", periods=200, tz="Asia/Seoul"),
    ).sample(frac=1, random_state=0)
    result = prepared(frame.to_parquet(), target="label")
    kinds = {"x": "number", "flag": "category", "code": "category", "count": "number", "moment": "date"}
    assert result.table.kinds == kinds
    assert result.table.features["moment"].min() == pd.Timestamp("2024-01-01 00:00")
