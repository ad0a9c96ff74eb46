"""Formats that declare what their columns are."""

import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
from sklearn.datasets import dump_svmlight_file

from evenhand.errors import UserError

RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "dose": RANDOM.integers(1, 40, 60) / 4,
        "zip": RANDOM.choice(["10115", "80331"], 60),
        "grade": RANDOM.choice([1, 2, 3], 60),
        "cured": RANDOM.choice(["yes", "no"], 60),
    }
)
WRITERS = ["write_dta", "write_sav", "write_por", "write_xport"]


@pytest.mark.parametrize("writer", WRITERS)
def test_statistical_packages(prepared, conformed, tmp_path, writer):
    frame = FRAME.assign(day=[datetime.date(2024, 1, 1 + n % 9) for n in range(60)]).astype({"grade": float})
    getattr(pyreadstat, writer)(frame, path := tmp_path / "table")
    result = prepared(path, target="cured")
    features = result.table.features.rename(columns=str.lower)
    assert features.to_dict("list") == frame.drop(columns="cured").astype({"day": "datetime64[us]"}).to_dict("list")
    assert conformed(path, result.schema).equals(result.table.features)
    with pytest.raises(UserError, match="cut off"):
        prepared(path.read_bytes()[:700])


def test_sas(prepared):
    table = prepared(Path(__file__).with_name("doses.sas7bdat.xz")).table  # made up, and written by ReadStat
    np.testing.assert_array_equal(table.features["dose"], [1.5, 2.25, np.nan, 4, 1.5, 3])
    assert table.features["town"].tolist() == ["Köln", "Paris"] * 3


@pytest.mark.parametrize("version", [114, 118])
def test_value_labels_name_the_classes(prepared, tmp_path, version):
    labels = {"grade": {1: "low", 2: "middle", 3: "high"}}
    FRAME.to_stata(path := tmp_path / "table.dta", write_index=False, version=version, value_labels=labels)
    table = prepared(path, target="grade").table
    assert [table.classes[label] for label in table.labels] == FRAME["grade"].map(labels["grade"]).tolist()


@pytest.mark.parametrize("zero_based", [True, False])
def test_libsvm(prepared, conformed, tmp_path, zero_based):
    matrix = RANDOM.integers(0, 4, (60, 3)) / 2
    dump_svmlight_file(matrix, [1, -1] * 30, str(path := tmp_path / "table"), zero_based=zero_based, comment="ours")
    result = prepared(path.read_text().replace("\n1 ", "\n+1 "))
    assert result.table.classes == ["-1", "+1"]
    np.testing.assert_array_equal(result.table.features, matrix)
    assert conformed("0 1:7\n", result.schema).to_numpy().tolist() == [[0, 7, 0] if zero_based else [7, 0, 0]]


def test_times_of_day_between_spaces_are_not_libsvm(prepared):
    assert prepared("1 08:30\n0 17:05\n1 9:45\n0 9:45\n", target="0").table.features["column_1"][0] == 30_600


@pytest.mark.parametrize("by_pandas", [True, False])
def test_parquet_strings_and_categoricals_are_categories(prepared, tmp_path, by_pandas):
    table = pa.table(FRAME.astype({"grade": "category"}))
    pq.write_table(table if by_pandas else table.replace_schema_metadata(), path := tmp_path / "table")
    assert prepared(path).columns == {"dose": "number", "zip": "category", "grade": "category"}


def test_a_folder_of_parts_is_one_table(prepared, conformed, tmp_path):
    (folder := tmp_path / "table.parquet").mkdir()
    FRAME[:20].assign(zip=None).to_parquet(folder / "part-0.parquet", index=False)
    FRAME[20:].to_parquet(folder / "part-1.parquet", index=False)
    (folder / "_SUCCESS").touch()
    result = prepared(folder)
    assert result.table.features["dose"].tolist() == FRAME["dose"].tolist()
    assert result.table.features["zip"].count() == 40
    assert conformed(folder, result.schema).equals(result.table.features)
    (folder / ".part-0.crc").touch()
    assert prepared(folder).digest == result.digest
    FRAME[21:].to_parquet(folder / "part-1.parquet", index=False)
    assert prepared(folder).digest != result.digest


def test_subfolders_give_a_column(prepared, tmp_path):
    FRAME.to_parquet(folder := tmp_path / "table", partition_cols=["cured", "zip"])
    result = prepared(folder, target="cured")
    assert result.table.class_counts() == FRAME["cured"].value_counts().to_dict()
    assert result.columns["zip"] == "category"
    (folder / "cured=no").rename(folder / "cured=not")
    assert prepared(folder, target="cured").digest != result.digest


@pytest.mark.parametrize("file", ["table.csv", "_delta_log", ".hidden"])
def test_other_folders_are_refused(prepared, tmp_path, file):
    (tmp_path / file).write_text("x,y\n1,a\n")
    with pytest.raises(UserError, match=r"Parquet"):
        prepared(tmp_path)


def arff(kind, *cells):
    rows = "".join(f"{cell},{'aaab'[n % 4]}\n" for n, cell in enumerate(cells * 2))
    return f"@relation r\n@attribute x {kind}\n@attribute y {{a,b}}\n@data\n{rows}"


@pytest.mark.parametrize(
    ("kind", "cell", "moment"),
    [
        ('date "yy-MM-dd"', "17-01-04", "2017-01-04"),
        ("DATE dd/MM/yy", "01/02/65", "1965-02-01"),
        ("date \"yyyy.MM.dd'T'HH-mm\"", "2017.01.04T13-05", "2017-01-04 13:05"),
        ("date 'MMM d, yyyy h:mm a'", "'Jan 4, 2017 1:05 PM'", "2017-01-04 13:05"),
        ("date", "2017-01-04T13:05:00", "2017-01-04 13:05"),
    ],
)
def test_arff_dates_follow_their_declared_form(prepared, kind, cell, moment):
    assert prepared(arff(kind, cell, "?")).table.features["x"][0] == pd.Timestamp(moment)


def test_a_model_from_the_first_reader_reads_arff_dates_as_it_learned_them(prepared, conformed):
    schema = prepared("x,y\n17-01-04,a\n18-01-04,b\n17-01-04,b\n").schema.model_copy(update={"reader": 1})
    assert conformed(arff('date "yy-MM-dd"', "17-01-04"), schema)["x"][0] == pd.Timestamp("2004-01-17")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (arff('date "yyyy-ww"', "2017-01", "2017-02"), "dates in 'x' cannot be read as 'yyyy-ww'"),
        (arff('date "yy-MM-dd"', "17-13-04", "17-01-04"), "dates in 'x'"),
        (arff("real", "1", "2") + "3,a,{2}\n", "Line 9 .* weight 2"),
        (arff("real", "1", "2") + "{0 3}, {0.5}\n", "Line 9 .* weight 0.5"),
        (arff("relational", "1", "2"), "'x' is a relational attribute"),
    ],
)
def test_what_arff_cannot_give_is_refused_by_name(prepared, content, cause):
    with pytest.raises(UserError, match=cause):
        prepared(content)


def test_a_weight_that_changes_nothing_is_no_fault(prepared, conformed):
    result = prepared(arff("real", "1", "2") + "3,a,{1}\n")
    assert result.table.features["x"].tolist() == [1, 2, 1, 2, 3]
    assert conformed(arff("real") + "3,?,{2}\n", result.schema)["x"].tolist() == [3]
