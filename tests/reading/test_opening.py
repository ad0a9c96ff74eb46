"""One small table, saved in every way that should give the same result."""

import bz2
import gzip
import io
import json
import lzma
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

from evenhand.errors import UserError
from evenhand.reading import source, text

SIZES = [1.5, 2.25, 1200.5, 4.0, 3.5, 0.25, 7.5, 2.5]
TOWNS = ["Köln", "Paris", "Köln", "Paris", "Paris", "Köln", "Köln", "Paris"]
LABELS = ["None", "None", "Minor", "Major", "None", "Minor", "None", "Minor"]
FRAME = pd.DataFrame({"size": SIZES, "town": TOWNS, "defect": LABELS})
CSV = FRAME.to_csv(index=False, lineterminator="\n")
HEADER, BODY = CSV.split("\n", 1)
ARFF = "% about\n@RELATION r\n@attribute size real\n@attribute 'town' {Köln,Paris}\n@attribute defect {x}\n@data\n"


def zipped(**members):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def workbook(start=0, **sheets):
    with pd.ExcelWriter(content := io.BytesIO(), engine="openpyxl") as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False, startrow=start, startcol=start)
    return content.getvalue()


SAME = {
    "plain": CSV,
    "windows": CSV.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": CSV.replace("\n", "\r"),
    "doubled line ends": CSV.replace("\n", "\r\r\n"),
    "no last line end": CSV.rstrip(),
    "padded": CSV + "\x1a" + "\0" * 200,
    "cp1252": CSV.encode("cp1252"),
    "utf-16 tabs": CSV.replace(",", "\t").encode("utf-16"),
    "utf-16 with no mark": CSV.encode("utf-16-le"),
    "decomposed accents": CSV.replace("ö", "o\u0308", 2),
    "semicolons and decimal commas": CSV.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
    "pipes": CSV.replace(",", " | "),
    "runs of spaces": CSV.replace(",", "   ").replace("\n1", "\n  1"),
    "quotes after spaces": FRAME.to_csv(index=False, quoting=1).replace(",", ", "),
    "single quotes": FRAME.to_csv(index=False, quoting=2, quotechar="'"),
    "comments": f"# by, for, and of, us\n{CSV}".replace("\n4.0", "\n# a new day\n4.0"),
    "titles": f"defect\nExported:,2024-01-31\n\n{CSV}",
    "padded title": f'"Defects, 2024",,\n,,\n{CSV}',
    "separator line": f"sep=,\n{CSV}",
    "units": f"{HEADER}\nmm,,\n{BODY}",
    "empty rows": CSV.replace("\n4.0", "\n,,\n  \n\n4.0") + ",,\n",
    "empty columns": "".join(f",{line},\n" for line in CSV.splitlines()),
    "separator after the data only": f"{HEADER}\n" + BODY.replace("\n", ",\n"),
    "totals and a note": f"{CSV},Total,1222\nSource: the works",
    "header repeated": CSV.replace("\n4.0", f"\n{HEADER}\n4.0"),
    "gzip": gzip.compress(CSV.encode()),
    "bzip2": bz2.compress(CSV.encode()),
    "xz": lzma.compress(CSV.encode()),
    "zstandard": pa.compress(CSV.encode(), "zstd", asbytes=True),
    "zip": zipped(table=CSV),
    "parquet": FRAME.to_parquet(),
    "json lines": FRAME.to_json(orient="records", lines=True),
    "json array": FRAME.to_json(orient="records", indent=2),
    "workbook": workbook(start=2, About=pd.DataFrame({"note": ["Made by the works"]}), Rows=FRAME),
    "arff": ARFF + BODY.replace("Paris", " 'Paris' "),
}


@pytest.mark.parametrize("target", ["defect", None])
@pytest.mark.parametrize("form", SAME)
def test_every_form_trains_alike(prepared, form, target):
    table = prepared(SAME[form], target=target).table
    assert table.features.to_dict("list") == {"size": SIZES, "town": TOWNS}
    assert [table.classes[label] for label in table.labels] == LABELS
    assert table.rows.tolist() == list(range(8))


@pytest.mark.parametrize("form", SAME)
def test_every_form_predicts_alike(prepared, conformed, form):
    assert conformed(SAME[form], prepared(CSV).schema).to_dict("list") == {"size": SIZES, "town": TOWNS}


@pytest.mark.parametrize("separator", [",", "; ", "  ", "\t"])
def test_no_header_loses_no_row(prepared, separator):
    table = prepared(BODY.replace(",", separator), target="2").table
    assert table.features.to_dict("list") == {"column_0": SIZES, "column_1": TOWNS}


def test_no_header_and_a_first_row_of_a_class_of_its_own(prepared):
    assert prepared("0.5,odd\n" + "1.5,a\n2,b\n3,a\n2,a\n" * 3).table.classes == ["a", "b", "odd"]


def test_quotation_marks_after_a_backslash(prepared):
    table = prepared(CSV.replace("Paris", r'"the \"old\", town"')).table
    assert table.features["town"][1] == 'the "old", town'


@pytest.mark.parametrize("value", [None, "stray"])
def test_a_far_cell_is_over_the_limit_but_its_formatting_is_not(prepared, value):
    book = openpyxl.load_workbook(io.BytesIO(workbook(Rows=FRAME)))
    book.active.cell(1_000_000, 1000, value).number_format = "0.0"
    book.save(content := io.BytesIO())
    if value:
        with pytest.raises(UserError, match="over the limit"):
            prepared(content.getvalue())
    else:
        assert prepared(content.getvalue()).table.features["size"].tolist() == SIZES


def test_numbers_typed_as_text_in_a_workbook(prepared):
    typed = FRAME.assign(size=[f"{size}".replace(".", ",") for size in SIZES], count=["1.200", "7"] * 4)
    assert prepared(workbook(Rows=typed), target="defect").table.features["count"][0] == 1200


def test_a_table_of_categories_shows_whether_it_has_a_header(prepared):
    rows = "red,small,yes\nblue,small,no\nred,large,no\nblue,large,no\nred,small,no\nblue,small,yes\n"
    assert list(prepared(rows).columns) == ["column_0", "column_1"]
    assert list(prepared(f"colour,size,sold\n{rows}").columns) == ["colour", "size"]


def test_numbers_can_be_names(prepared, conformed):
    rows = "".join(f"{n % 3},{n % 4},{n % 5},{n % 7},{'ab'[n % 2]}\n" for n in range(20))
    assert list(prepared(f"0,1,2,3,4\n{rows}").columns) == ["0", "1", "2", "3"]
    schema = prepared(f"2019,2020,2021,2022,kind\n{rows}").schema
    assert conformed("2022,2019,2020,2021\n4,1,2,3\n", schema).to_numpy().tolist() == [[1, 2, 3, 4]]


def test_names_stay_the_users_own(prepared):
    rows = "".join(f"{n % 3},{n % 4},{n % 5},{n % 7},{'ab'[n % 2]}\n" for n in range(20))
    names = list(prepared(f'size [mm],"a<b, c",n,n,y\n{rows}').table.features)
    assert names == ["size [mm]", "a<b, c", "n", "n.1"]


def test_row_names_from_r_do_not_shift_the_columns(prepared):
    table = prepared(HEADER + "\n" + "".join(f"r{n},{line}\n" for n, line in enumerate(BODY.splitlines()))).table
    assert table.features["size"].tolist() == SIZES


def test_pounds_in_a_western_code_page(prepared):
    pounds = FRAME.assign(size=[f"£{size:,.2f}" for size in SIZES]).drop(columns="town")
    assert prepared(pounds.to_csv(index=False).encode("cp1252")).table.features["size"].tolist() == SIZES


def test_korean_code_page(prepared):
    content = "크기,판정\n" + "".join(f"{n % 5}.5,{['정상', '불량'][n % 2]}\n" for n in range(20))
    assert prepared(content.encode("cp949"), target="판정").table.classes == ["불량", "정상"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "utf-16-le", "utf-16-be"])
def test_the_first_accent_may_come_late(prepared, encoding):
    content = "size,drink\r\n" + "1.5,tea\r\n2.5,water\r\n2.5,tea\r\n" * 20_000 + "3.5,café\r\n"
    assert prepared(content.encode(encoding)).table.classes == ["café", "tea", "water"]


def test_the_extension_is_not_believed(prepared, save):
    assert len(prepared(save(CSV, "table.csv.gz")).table.rows) == 8


def test_settings_override_what_is_detected(prepared):
    table = prepared(CSV.replace(",", "~").encode("mac_roman"), separator="~", encoding="mac_roman").table
    assert table.features["town"].tolist() == TOWNS
    assert len(prepared(CSV, header=False).table.rows) == 9
    with pytest.raises(UserError, match=r"data\.encoding .*latin-99"):
        prepared(CSV, encoding="latin-99")


def test_a_quotation_mark_in_unquoted_tabs_swallows_no_rows(prepared):
    table = prepared(CSV.replace(",", "\t").replace("Paris", '"Paris', 2)).table
    assert table.features["town"].tolist()[:4] == ["Köln", '"Paris', "Köln", '"Paris']


@pytest.mark.parametrize("size", [1, 7, 40, 10_000])
def test_blocks_may_end_anywhere(prepared, monkeypatch, size):
    monkeypatch.setattr(text, "BLOCK", size)
    notes = ["one\ntwo, three", 'a 5" disk', "plain", "x\n\ny", "plain", '"', "plain", "end\nend"]
    table = prepared(FRAME.assign(town=notes), target="defect").table
    assert table.features.to_dict("list") == {"size": SIZES, "town": notes}


def test_rows_that_end_early_are_padded_and_noted(prepared):
    result = prepared("defect,size,town\nNone,1,a\nMinor,2\nNone,2,b\nMinor,1,b\nNone,4,a\n", target="defect")
    assert result.table.features["town"].isna().tolist() == [False, True, False, False, False]
    assert any("line 3" in finding.message for finding in result.findings)


def test_keel_and_sparse_arff(prepared):
    head = "@relation r\n@attribute y{a, b}\n@attribute code {1, 2}\n@attribute n integer [0, 9]\n@outputs y\n@data\n"
    result = prepared(head + "a, 2, <null>\nb, 2, 3\n{0 b, 2 7}\n{}\n")
    assert result.columns == {"code": "category", "n": "number"}
    assert result.table.labels.tolist() == [0, 1, 1, 0]
    assert result.table.features["code"].tolist() == ["2", "2", "1", "1"]
    np.testing.assert_array_equal(result.table.features["n"], [np.nan, 3, 7, 0])


def test_json_records_may_nest_and_leave_keys_out(prepared):
    records = [{"y": "a"}, {"y": "b", "m": {"n": 1.234}}, {"m": {"n": 2}, "y": "a"}, {"y": "b", "m": {"n": 2}}]
    table = prepared("\n".join(map(json.dumps, records)), target="y").table
    np.testing.assert_array_equal(table.features["m.n"], [np.nan, 1.234, 2, 2])


def test_two_likely_sheets_need_the_setting(prepared):
    content = workbook(First=FRAME, Second=FRAME[:7])
    with pytest.raises(UserError, match=r"data\.sheet to one of 'First', 'Second'"):
        prepared(content, target="defect")
    assert len(prepared(content, sheet="Second").table.rows) == 7
    with pytest.raises(UserError, match="Did you mean 'Second'"):
        prepared(content, sheet="secnd")


BROKEN = {
    "empty": (b"", "is empty"),
    "blank": ("\ufeff\n \n", "is empty"),
    "only separators": (",,\n,,\n", "is empty"),
    "header only": (HEADER + "\n", "no rows"),
    "binary": (np.random.default_rng(0).bytes(5000), "binary"),
    "zeros": (bytes(5000), "is empty"),
    "web page": ("<!DOCTYPE html>\n<html>Not found</html>", "web page"),
    "one column": ("defect\na\nb\na\n", "only one column"),
    "cut in a row": (CSV[:-12], "Line 9 .* cut off"),
    "cut in a label": (CSV[:-3], "'Min'.* cut off"),
    "cut in a quotation": (CSV + '1,Paris,"No', "Line 10 .* never closed"),
    "open quotation": (CSV.replace("Paris", '"Paris', 2), "Line 3 .* never closed"),
    "too many cells": (CSV.replace("3.5", "3,5"), "Line 6 .* 4 cells"),
    "cut gzip": (SAME["gzip"][:-12], "cut off"),
    "cut zstandard": (SAME["zstandard"][:-12], "cut off"),
    "cut parquet": (SAME["parquet"][:-50], "cut off"),
    "cut workbook": (SAME["workbook"][:-200], "cut off"),
    "cut old workbook": (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "damaged"),
    "cut json": (SAME["json lines"][:-9], "Line 8 .* not a JSON record"),
    "cut arff": (ARFF + BODY[:-12], "1 values for 3|2 values for 3"),
    "cut arff header": (ARFF[:-8], "no @data"),
    "cut xz": (SAME["xz"][:-30], "cut off"),
    "cut zip": (SAME["zip"][:-30], "cut off"),
    **{f"damaged {form}": (SAME[form][:12] + bytes(99), "damaged") for form in ("gzip", "bzip2", "xz", "zstandard")},
    "two files": (zipped(a=CSV, b=CSV), "holds 2 files"),
}


@pytest.mark.parametrize("form", BROKEN)
def test_a_broken_file_is_refused_with_its_cause(prepared, form):
    content, cause = BROKEN[form]
    with pytest.raises(UserError, match=cause):
        prepared(content)


def test_a_missing_file_or_column_is_named(prepared, tmp_path):
    with pytest.raises(UserError, match=r"absent\.csv does not exist"):
        prepared(tmp_path / "absent.csv")
    with pytest.raises(UserError, match=r"data\.target names 'defct'.*Did you mean 'defect'"):
        prepared(CSV, target="defct")


@pytest.mark.parametrize("form", ["plain", "gzip", "parquet", "workbook", "json lines", "arff"])
@pytest.mark.parametrize(("limit", "most"), [("ROWS", 7), ("COLUMNS", 2), ("CELLS", 23), ("BYTES", 130)])
def test_each_limit_holds_in_each_format(prepared, monkeypatch, form, limit, most):
    monkeypatch.setattr(source, f"MOST_{limit}", most)
    with pytest.raises(UserError, match="over the limit"):
        prepared(SAME[form], target="defect")


def test_prediction_has_no_row_limit(prepared, conformed, monkeypatch):
    schema = prepared(CSV).schema
    monkeypatch.setattr(source, "MOST_ROWS", 2)
    assert len(conformed(CSV, schema)) == 8
