"""Dates in their usual spellings. Each is rewritten in ISO order, so that no cell is read by a guess."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evenhand.reading.cells import is_dated, matches, only, values_of

DATE_TYPE = "datetime64[us]"
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = rf"((?:{'|'.join(MONTHS)}))(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
DAY = r"(\d{1,2})(?:st|nd|rd|th)?"
YEAR = r"(\d{4}|\d{2})"
TIME = r"(?:,? +|t)(\d{1,2}:\d{2}.*)"
YEAR_LAST = rf"^(\d{{1,2}})[-/.] ?(\d{{1,2}})[-/.] ?{YEAR}(?:{TIME})?$"
DOTTED = r"^\d{1,2}\."
ISO = r"^\d{4}-\d{1,2}-\d{1,2}([ t]\d{1,2}:\d{2}.*)?$"
COMPACT = r"^((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)$"
REWRITES = (
    (r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +", ""),
    (rf"^(\d{{4}}) ?[-/.年년] ?(\d{{1,2}}) ?[-/.月월] ?(\d{{1,2}})[.日일]?(?:{TIME})?$", r"\1-\2-\3 \4"),
    (rf"^{DAY}\.?[-/ ]?{MONTH}[-/, ]*{YEAR}(?:{TIME})?$", r"\3-\2-\1 \4"),
    (rf"^{MONTH}[-/ ]{DAY}[-/, ]+{YEAR}(?:{TIME})?$", r"\3-\1-\2 \4"),
    (rf"^{MONTH}[-/ ](\d{{4}})$", r"\2-\1-1 "),
    (r"^((?:19|20)\d\d)[-/](0[1-9]|1[0-2])$", r"\1-\2-1 "),
    (COMPACT, r"\1-\2-\3 "),
)
# Only rewritten cells have a space after the day, so these touch nothing else.
COMPLETIONS = (
    *((f"^(\\d+)-{name}-", rf"\1-{number}-") for number, name in enumerate(MONTHS, 1)),
    (r"^([0-6]\d-\d+-\d+ )", r"20\1"),
    (r"^([7-9]\d-\d+-\d+ )", r"19\1"),
    (r" ?(utc|gmt)$| $", ""),
)
SPREADSHEET_EPOCH = np.datetime64("1899-12-30", "us")


def parse_dates(cells: pa.Array, day_first: bool = False, serials: bool = False) -> np.ndarray:
    """Moments without a time zone, in UTC where one is given. `serials` reads 45000 as a spreadsheet's day number."""
    if is_dated(cells):
        return cells.cast(pa.timestamp("us"), safe=False).to_numpy(zero_copy_only=False)
    distinct = values_of(cells).dictionary_encode()
    text = pc.ascii_lower(distinct.dictionary)
    moments = _read_iso(text)
    for order in (day_first, not day_first):  # 31/01/2024 can be read one way only, whatever the rest do
        if (unread := np.isnat(moments)).any():
            moments[unread] = _read_iso(_in_iso_order(text.filter(unread), order))
    if serials and (numbered := matches(text, r"^\d{5}([.,]\d+)?$")).any():
        days = np.array(pc.replace_substring(text.filter(numbered), ",", ".").cast(pa.float64()))
        moments[numbered] = SPREADSHEET_EPOCH + np.round(days * 86_400).astype("timedelta64[s]")
    return np.append(moments, np.datetime64("NaT", "us"))[distinct.indices.fill_null(-1).to_numpy()]


def order_votes(cells: pa.Array, dots_tell: bool = True) -> Counter[str]:
    """How many distinct cells can only have the `day` or the `month` first. `?` counts those that read both ways."""
    if not pa.types.is_string(cells.type):
        return Counter()
    text = pc.ascii_lower(values_of(cells.unique()))
    text = text.filter(matches(text, YEAR_LAST))
    first, second = (
        np.array(pc.replace_substring_regex(text, YEAR_LAST, part).cast(pa.int8())) for part in (r"\1", r"\2")
    )
    either = (first <= 12) & (second <= 12) & (first != second)
    month_first = (second > 12) & (first <= 12)
    # Hardly anyone writes the month first with dots.
    dotted = matches(text, DOTTED) & (dots_tell and not month_first.any())
    counts = {
        "day": ((first > 12) & (second <= 12)) | (either & dotted),
        "month": month_first,
        "?": either & ~dotted,
    }
    return +Counter({key: int(cast.sum()) for key, cast in counts.items()})


def _in_iso_order(text: pa.Array, day_first: bool) -> pa.Array:
    year_last = (YEAR_LAST, r"\3-\2-\1 \4" if day_first else r"\3-\1-\2 \4")
    for pattern, replacement in (*REWRITES, year_last, *COMPLETIONS):
        text = pc.replace_substring_regex(text, pattern, replacement)
    return text


def _read_iso(text: pa.Array) -> np.ndarray:
    text = only(text, matches(text, ISO))
    morning, afternoon = matches(text, r"\d ?am\b"), matches(text, r"\d ?pm\b")
    noon_or_midnight = matches(text, r"[ t]12:") & (morning | afternoon)
    text = pc.ascii_upper(pc.replace_substring_regex(text, r" ?[ap]m\b", ""))
    moments = pd.to_datetime(text.to_pandas(), format="ISO8601", errors="coerce", utc=True, cache=False)
    shift = 12 * (afternoon.astype(int) - noon_or_midnight)
    return moments.dt.tz_localize(None).to_numpy(DATE_TYPE) + shift.astype("timedelta64[h]")


def might_be_dates(sample: pa.Array) -> bool:
    """A quick test that spares most columns the parsing."""
    shape = re.compile(rf"\d\d?[-/.年년] ?\d|^\d{{8}}$|{MONTH}[-/, ]*\d", re.IGNORECASE)
    return 2 * sum(bool(shape.search(cell)) for cell in sample[:50].to_pylist()) > len(sample[:50])
