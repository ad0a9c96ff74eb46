"""Dates, read by dateutil. Days and times of day are read apart, as a million moments have only a few of each."""

import re
from collections import Counter
from datetime import datetime, timedelta
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

from evenhand.reading.cells import is_dated, matches, values_of

DATE_TYPE = "datetime64[us]"
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
YEAR_LAST = r"^(\d{1,2})[-/.] ?(\d{1,2})[-/.] ?(\d{4}|\d{2})(\D+\d\d?[:.]\d\d.*)?$"
COMPACT = r"^(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d(t?\d{6}z?)?$"
DOTTED = r"^\d{1,2}\."
STAMP = r"^((?:19|20)\d\d)[-:_]?(\d\d)[-:_]?(\d\d)[ t_-](\d\d)[-:_]?(\d\d)[-:_]?(\d\d)($|[^:\d])"
MOMENT = (
    r"^\[?(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?(?P<day>.{4,}?[\d.z日일])"
    r"(?:(?: at |[ ,t:_-]+)(?P<hour>\d\d?)[:.h](?P<minute>\d\d)(?:[:.](?P<seconds>[0-5]\d(?:[.,]\d+)?))?"
    r"(?P<half> ?[ap]\.?m\.?)?[a-z ]*?(?P<offset>[-+]\d\d:?(?:\d\d)?)?[a-z ()/_\[\]]*?(?P<year> \d{4})?)?$"
)
# dateutil would also make a day of `May 5`, `2024` or `1.2.3`.
WHOLE_DAY = re.compile(
    rf"{YEAR_LAST}|{COMPACT}|\d{{4}}\D+\d\d?\D+\d\d?\D?$|(19|20)\d\d[-/]\d\d$|(?=.*{MONTH}).*(\d{{4}}|\d\D+\d\d$)"
)
NO_DATE = np.datetime64("NaT", "us")


class _Calendar(parser.parserinfo):
    JUMP = [*parser.parserinfo.JUMP, *"年月日년월일"]  # noqa: RUF012

    def convertyear(self, year: int, century_specified: bool = False) -> int:
        """Whatever today's date, so that a saved model always reads a cell the same way."""
        return year if century_specified or year > 99 else year + (2000 if year < 70 else 1900)


def parse_dates(cells: pa.Array, day_first: bool = False) -> np.ndarray:
    """Moments without a time zone, in UTC where one is given."""
    if is_dated(cells):
        return cells.cast(pa.timestamp("us"), safe=False).to_numpy(zero_copy_only=False)
    distinct = values_of(cells).dictionary_encode()
    text = pc.replace_substring_regex(pc.ascii_lower(distinct.dictionary), STAMP, r"\1-\2-\3 \4:\5:\6\7")
    day, hour, minute, seconds, half, offset, year = (p.fill_null("") for p in pc.extract_regex(text, MOMENT).flatten())
    days = pc.binary_join_element_wise(day, year, "").dictionary_encode()
    clocks = pc.binary_join_element_wise(hour, ":", minute, half, offset, "").dictionary_encode()
    dates = [_parse(cell, day_first) if WHOLE_DAY.match(cell) else NO_DATE for cell in days.dictionary.to_pylist()]
    times = [_parse("0:00" if cell == ":" else cell) - _parse("0:00") for cell in clocks.dictionary.to_pylist()]
    moments = np.array(dates, DATE_TYPE)[days.indices] + np.array(times, "timedelta64[us]")[clocks.indices]
    seconds = pc.utf8_lpad(pc.replace_substring(seconds, ",", "."), 1, "0")
    moments += (1e6 * np.array(seconds.cast(pa.float64())) + 0.001).astype("timedelta64[us]")
    return np.append(moments, NO_DATE)[distinct.indices.fill_null(-1).to_numpy()]


def order_votes(cells: pa.Array, dots_tell: bool = True) -> Counter[str]:
    """How many distinct cells can only have the `day` or the `month` first. `?` counts those that read both ways."""
    if not pa.types.is_string(cells.type):
        return Counter()
    text = values_of(cells.unique())
    text = text.filter(matches(text, YEAR_LAST))
    first, second = (
        np.array(pc.replace_substring_regex(text, YEAR_LAST, part).cast(pa.int8())) for part in (r"\1", r"\2")
    )
    either = (first <= 12) & (second <= 12) & (first != second)
    day_first, month_first = (first > 12) & (second <= 12), (second > 12) & (first <= 12)
    # Hardly anyone writes the month first with dots.
    dotted = matches(text, DOTTED) & (dots_tell and not month_first.any())
    counts = {"day": day_first | (either & dotted), "month": month_first, "?": either & ~dotted}
    return +Counter({key: int(cast.sum()) for key, cast in counts.items()})


@lru_cache(100_000)
def _parse(text: str, day_first: bool = False) -> np.datetime64:
    try:
        order = day_first and not text[:4].isdigit()  # 2024-01-02 is never the first of February
        moment = parser.parse(text.replace(",", " "), _Calendar(), default=datetime(1970, 1, 1), dayfirst=order)
        return np.datetime64(moment.replace(tzinfo=None) - (moment.utcoffset() or timedelta()), "us")
    except (ValueError, OverflowError):
        return NO_DATE
