import numpy as np
import pyarrow as pa
import pytest

from evenhand.reading.numbers import parse_numbers

SPELLINGS = {
    "1,234.5": 1234.5,
    "1.234,5": 1234.5,
    "1\u202f234\xa0567,5": 1234567.5,
    "1'234.5": 1234.5,
    "12,34,567": 1234567,
    "1.234.567": 1234567,
    "0,125": 0.125,
    " 12 ": 12,
    "+.5": 0.5,
    "1,5E3": 1500,
    "\u22123": -3,
    "(4.5)": -4.5,
    "4.5-": -4.5,
    "-$1,200.50": -1200.5,
    "7,5 €": 7.5,
    "12%": 12,
    "\uff11\uff12": 12,
    "1:30": 5400,
    "0:01:02.5": 62.5,
    **dict.fromkeys(["4 days 06:04:38", "4 days, 6:04:38", "4d 06:04:38", "P4DT6H4M38S", "102:04:38"], 367_478),
    **dict.fromkeys(["4 06:04:38", "4.06:04:38", "4-06:04:38", "+04 06:04:38.000"], 367_478),
    "-1 days +23:00:00": -3600,
    "5 m": np.nan,
    **dict.fromkeys(["", "?", "n/a", "#DIV/0!", "inf", "-Infinity", "1e999", "1_000", "1.2.3", "e", "12 34"], np.nan),
}


@pytest.mark.parametrize("decimal", ".,")
def test_a_cell_that_shows_its_notation_is_read_alike_alone_and_among_others(decimal):
    expected = list(SPELLINGS.values())
    np.testing.assert_array_equal(parse_numbers(pa.array(list(SPELLINGS)), decimal), expected)
    np.testing.assert_array_equal([parse_numbers(pa.array([cell]), decimal)[0] for cell in SPELLINGS], expected)


def test_a_duration_takes_the_columns_unit_of_time():
    assert parse_numbers(pa.array(["2 days", "1 day", "0 days 12:00:00", "3"]), unit="days").tolist() == [2, 1, 0.5, 3]
    assert parse_numbers(pa.array([36 * 3600], pa.duration("s")), unit="days").tolist() == [1.5]
    assert parse_numbers(pa.array(["1.234 m", "2,5 m"]), ",", unit="m").tolist() == [1234, 2.5]


def test_the_decimal_mark_settles_the_rest():
    cells = pa.array(["1,234", "1.234"])
    assert parse_numbers(cells, ".").tolist() == [1234, 1.234]
    assert parse_numbers(cells, ",").tolist() == [1.234, 1234]


@pytest.mark.parametrize(("thousands", "decimal"), [("", "."), (",", "."), ("", ","), (".", ","), (" ", ",")])
@pytest.mark.parametrize("places", [0, 2, 3])
def test_formatted_numbers_come_back(thousands, decimal, places):
    random = np.random.default_rng(places)
    values = (random.normal(size=300) * 10.0 ** random.integers(0, 9, 300)).round(places)
    marks = str.maketrans({",": thousands, ".": decimal})
    cells = pa.array([f"{value:,.{places}f}".translate(marks) for value in values])
    np.testing.assert_array_equal(parse_numbers(cells, decimal), values)
