import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from evenhand.reading.dates import parse_dates
from evenhand.table.notation import Notation

SPELLINGS = {
    **dict.fromkeys(
        [
            *("2024-01-31", "2024/1/31", "31/01/2024", "1/31/24", "31.01.2024", "31-Jan-24", "31 January 2024"),
            *(
                "Jan 31, 2024",
                "Wednesday, January 31st, 2024",
                "20240131",
                "2024년 1월 31일",
                "2024. 1. 31.",
                "31JAN2024",
            ),
        ],
        "2024-01-31",
    ),
    **dict.fromkeys(
        [
            *("07Nov2023:11:28:05", "Tue Nov 07 11:28:05 2023", "Tue Nov  7 11:28:05 UTC 2023", "2023-11-07-11:28:05"),
            *("07/Nov/2023:12:28:05 +0100", "Tue, 07 Nov 2023 11:28:05 GMT", "Tue Nov 07 11:28:05 +0000 2023"),
            *("Tue Nov 07 2023 12:28:05 GMT+0100 (Central European Time)", "2023-11-07-11.28.05.000000"),
            *("2023:11:07 11:28:05", "2023-11-07-11-28-05", "20231107_112805", "2023-11-07 11:28:05,000"),
            *("[07/Nov/2023:12:28:05 +0100]", "2023-11-07T12:28:05+01:00[Europe/Paris]"),
            *("07-NOV-23 11.28.05 AM", "November 7, 2023 at 11:28:05 a.m.", "20231107T112805Z", "2023-11-07_11:28:05"),
            *(
                "2023-11-07 11:28:05 +0000 UTC",
                "2023-11-07T06:28:05-05",
                "2023年11月7日 11:28:05",
                "Nov 7,2023 11:28:05",
            ),
        ],
        "2023-11-07T11:28:05",
    ),
    "2024-01-31 18:05-05:00": "2024-01-31T23:05",
    "2024-01-02": "2024-01-02",
    "13/1/72": "1972-01-13",
    "2024-01-31T23:30:00+02:00": "2024-01-31T21:30",
    "2024-01-31 08:00:00.25 UTC": "2024-01-31T08:00:00.25",
    "1/31/2024 6:05": "2024-01-31T06:05",
    "1/31/2024 6:05:09 PM": "2024-01-31T18:05:09",
    "1/31/2024 12:05 AM": "2024-01-31T00:05",
    "1/31/2024 12:05 PM": "2024-01-31T12:05",
    "31/12/99": "1999-12-31",
    "2024-03": "2024-03-01",
    "Sept 2024": "2024-09-01",
    "9999-12-31": "9999-12-31",
    "2024-01-31T08:00:00.123456789": "2024-01-31T08:00:00.123456",
    **dict.fromkeys(
        [
            "",
            "n/a",
            "now",
            "May",
            "2024",
            "31/02/2024",
            "0000-00-00",
            "1.2.3",
            "May 5",
            "1234.5",
            "2024-01-31 25:00",
            "12:30:05",
        ],
        "NaT",
    ),
}


@pytest.mark.parametrize("day_first", [True, False])
def test_a_date_that_shows_its_order_is_read_alike_alone_and_among_others(day_first):
    expected = np.array(list(SPELLINGS.values()), "datetime64[us]")
    np.testing.assert_array_equal(parse_dates(pa.array(list(SPELLINGS)), day_first), expected)
    np.testing.assert_array_equal([parse_dates(pa.array([cell]), day_first)[0] for cell in SPELLINGS], expected)


@pytest.mark.parametrize(
    "form",
    ["%d%b%Y:%H:%M:%S", "%a %b %d %H:%M:%S %Y", "%d/%m/%y %I:%M:%S %p", "%Y-%m-%d-%H.%M.%S", "%d.%m.%Y %H:%M:%S"],
)
def test_formatted_moments_come_back(form):
    moments = pd.to_datetime(np.random.default_rng(0).integers(0, 3e9, 200), unit="s")
    np.testing.assert_array_equal(parse_dates(pa.array(moments.strftime(form).tolist()), day_first=True), moments)


def test_the_order_settles_the_rest():
    assert parse_dates(pa.array(["01/02/2024"]), day_first=True)[0] == np.datetime64("2024-02-01")
    assert parse_dates(pa.array(["01/02/2024"]), day_first=False)[0] == np.datetime64("2024-01-02")


@pytest.mark.parametrize("count", [45322.5, "45322,5", 1_706_702_400, "1706702400000"])
def test_a_number_in_a_column_of_dates_counts_days_or_seconds(count):
    assert Notation().read(pa.array([count]), "date", "day")[0] == np.datetime64("2024-01-31T12:00")
