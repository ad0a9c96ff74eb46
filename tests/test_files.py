import csv

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenhand.files import read_csv, read_json, replacing, write_csv, write_json


def written_cells(folder, text):
    write_csv(folder / "t.csv", pd.DataFrame({text: [text], "n": [-2]}))
    with (folder / "t.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize(
    "text", ["=1+1", "@SUM(A1)", "+A1", "-1+2", "-cmd|' /C x'!A0", " =1", "\t=1", "+1(2)", "-1\n=2"]
)
def test_a_formula_is_escaped_in_cells_and_headers(tmp_path, text):
    assert written_cells(tmp_path, text) == [[f"'{text}", "n"], [f"'{text}", "-2"]]


@pytest.mark.parametrize(
    "text", ["-1", "+", "-", "+5%", "+/-", "-1.5e-3", "-5 to 0", "<=50K", "a=b", "'quoted'", "합격"]
)
def test_an_ordinary_label_stays_exact(tmp_path, text):
    assert written_cells(tmp_path, text) == [[text, "n"], [text, "-2"]]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.text("=+-@'\", \t\r\n1aé%") | st.sampled_from(["NA", "007", "None", "1.0", "True"]), min_size=1))
def test_text_comes_back_as_it_was(tmp_path_factory, labels):
    path = tmp_path_factory.getbasetemp() / "round_trip.csv"
    write_csv(path, pd.DataFrame({"=label": labels, "score": 0.1 + 0.2, "gap": np.nan}))
    back = read_csv(path, text=["=label"])
    assert list(back["=label"]) == labels
    assert (back["score"] == 0.1 + 0.2).all()
    assert back["gap"].isna().all()


def test_truth_values_with_gaps_do_not_become_text(tmp_path):
    write_csv(tmp_path / "t.csv", pd.DataFrame({"tied": [True, None, False], "n": 1}))
    assert list(read_csv(tmp_path / "t.csv")["tied"].dropna()) == [True, False]


def test_lines_end_in_lf(tmp_path):
    write_csv(tmp_path / "t.csv", pd.DataFrame({"a": ["é", None], "b": [1, 2]}))
    assert (tmp_path / "t.csv").read_bytes() == "a,b\né,1\n,2\n".encode()


def test_json_takes_numpy_and_has_no_nan(tmp_path):
    write_json(tmp_path / "t.json", {"é": np.array([1.5, np.nan]), np.int64(2): (np.bool_(True), float("inf"))})
    assert read_json(tmp_path / "t.json") == {"é": [1.5, None], "2": [True, None]}
    assert "é".encode() in (tmp_path / "t.json").read_bytes()


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing(tmp_path):
    path = tmp_path / "result"
    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as partial:
        partial.write_bytes(b"half")
        raise KeyboardInterrupt
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]
