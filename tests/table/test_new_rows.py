import datetime

import numpy as np
import pandas as pd
import pytest

from evenhand.errors import UserError
from evenhand.reading.source import ReadRequest
from evenhand.table.intake import Intake
from evenhand.table.new_rows import open_rows

GERMAN = "id;size;day;code;ok;y\n" + "".join(
    f"K{n};{n % 7},5;{13 + n % 9}/02/2024;{['003', '010', '120'][n % 3]};{n % 5 == 0};{'ab'[n % 2]}\n"
    for n in range(30)
)
ROW = {"size": [1.234], "day": [pd.Timestamp("2024-02-01")], "code": ["003"], "ok": ["True"]}


@pytest.fixture
def schema(prepared):
    return prepared(GERMAN).schema


@pytest.mark.parametrize(
    "content",
    [
        "size;day;code;ok\n1,234;01/02/2024;003;True\n",
        "extra,OK , Code,day,size\nx,TRUE,3,2024-02-01,1.2340",
        "K9;1,234;01/02/2024;003;True;a\n",
        "K9;1,234;01/02/2024;003;True\n",
        '{"size": 1.234, "day": "2024-02-01T00:00:00", "code": 3, "ok": true}',
    ],
)
def test_one_row_is_read_with_what_training_learned(conformed, schema, content):
    assert conformed(content, schema).to_dict("list") == ROW


@pytest.mark.parametrize(("code", "ok"), [(3, True), (3.0, "true"), ("3", 1), ("003", np.True_)])
@pytest.mark.parametrize("day", [pd.Timestamp("2024-02-01"), datetime.date(2024, 2, 1), "2024-02-01"])
@pytest.mark.parametrize("dtype", [None, object])
def test_typed_frames_conform(read_frame, schema, code, ok, day, dtype):
    raw = pd.DataFrame({"ok": [ok], "code": [code], "day": [day], "size": [1.234]}, index=[7], dtype=dtype)
    assert read_frame(raw, schema).to_dict("list") == ROW


def test_empty_columns_and_unseen_categories_conform(read_frame, schema):
    typed = read_frame(pd.DataFrame({"size": [None], "day": [np.nan], "code": ["999"], "ok": [None]}), schema)
    assert typed.isna().to_numpy().tolist() == [[True, True, False, True]]
    assert typed.dtypes.astype(str).tolist() == ["float64", "datetime64[us]", "str", "str"]


def test_a_missing_column_is_named(conformed, read_frame, schema):
    with pytest.raises(UserError, match="lacks the column 'code'"):
        conformed("size,day,ok\n1,2024-01-01,True\n", schema)
    with pytest.raises(UserError, match="lacks the columns 'day', 'code', 'ok'"):
        read_frame(pd.DataFrame({"size": [1]}), schema)
    with pytest.raises(UserError, match="lacks the columns 'size'"):
        conformed("p,q,r,s\n1,2024-01-01,003,True\n", schema)


def test_a_column_of_words_is_not_read_as_missing_numbers(conformed, schema):
    with pytest.raises(UserError, match="'size' has no readable number"):
        conformed("size,day,code,ok\n" + "big,,,\nsmall,,,\n" * 5, schema)


def test_words_that_training_had_among_its_numbers_are_not_refused(prepared, conformed, noise):
    schema = prepared(noise(level=[f"{n}.5" if n % 3 == 0 else "<5" for n in range(200)]), target="label").schema
    assert schema.kinds["level"] == "number"
    assert conformed("x,level\n" + "1,<5\n" * 10, schema)["level"].isna().all()


@pytest.mark.parametrize("size", [30, 100_000])
def test_the_files_last_row_can_settle_its_first(save, schema, monkeypatch, size):
    monkeypatch.setattr("evenhand.reading.text.BLOCK", size)
    monkeypatch.setattr("evenhand.reading.layout.HEAD_ROWS", 3 if size == 30 else 200)
    rows = "007,1.234,01/02/2024,003,True\n" * 8 + " 1.50,2.5,01/13/2024,003,True\n"
    batches = list(Intake(schema).read(open_rows(ReadRequest(save("id,size,day,code,ok\n" + rows, "new.csv")), schema)))
    typed = pd.concat(batch.features for batch in batches)
    assert typed["size"].tolist() == [1.234] * 8 + [2.5]
    assert typed["day"].iloc[0] == pd.Timestamp("2024-01-02")
    assert pd.concat(batch.raw for batch in batches)["id"].tolist() == ["007"] * 8 + [" 1.50"]


def test_dates_that_nothing_settles_are_refused(prepared, conformed, noise):
    schema = prepared(noise(day=pd.date_range("2024-01-01", periods=200)), target="label").schema
    with pytest.raises(UserError, match="day or the month first"):
        conformed("x,day\n1,01/02/2024\n", schema)


def test_a_model_with_one_feature_takes_one_column(prepared, conformed, noise):
    assert conformed("x\n1,5\n2,5\n3,25\n", prepared(noise()).schema)["x"].tolist() == [1.5, 2.5, 3.25]


def test_a_last_row_with_one_cell_is_still_a_row(prepared, conformed, noise):
    schema = prepared(noise(town=["New York", "Rome"] * 100, z=[1, 2, 3, 4] * 50), target="label").schema
    assert len(conformed("town,x,z\nRome,1,1\nRome,2,1\nRome,3,1\nNew York,,\n", schema)) == 4


def test_labels_are_spelled_as_in_training(prepared, noise):
    schema = prepared(noise(label=["1", "Yes"] * 100)).schema
    labels = schema.labels_of(pd.DataFrame({"label": [1.0, " YES ", None, "other"]}))
    assert labels.fillna("-").tolist() == ["1", "Yes", "-", "other"]
    assert schema.labels_of(pd.DataFrame({"x": [1]})) is None


@pytest.mark.parametrize(("trained", "read"), [(["5%", "80%"], 0.12), (["0.05", "0.8"], 0.12), (["5", "80"], 12)])
def test_a_percentage_takes_the_scale_of_the_training_file(prepared, conformed, noise, trained, read):
    schema = prepared(noise(rate=trained * 100), target="label").schema
    assert conformed("x,rate\n1,12%\n", schema)["rate"][0] == read


def test_a_file_that_shows_no_change_of_notation_is_read_as_in_training(prepared, conformed, noise):
    schema = prepared(noise(z=["1,5", "2,5"] * 100, day=["01.31.2024", "02.20.2024"] * 100), target="label").schema
    typed = conformed('x,z,day\n1.234,"2,5",01.02.2024\n', schema)
    assert typed.iloc[0].tolist() == [1.234, 2.5, pd.Timestamp("2024-01-02")]


def test_a_slip_in_the_first_row_is_not_taken_for_a_row_of_units(prepared, conformed, noise):
    schema = prepared(noise(town=["p", "q"] * 100), target="label").schema
    assert conformed("x,town\npending,r\n1,p\n2,p\n3,q\n4,q\n", schema)["town"].tolist() == list("rppqq")
