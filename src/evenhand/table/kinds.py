"""Deciding whether each column holds numbers, dates, categories or free text, and how it is written."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evenhand.errors import UserError
from evenhand.findings import Finding, counted, listed
from evenhand.reading.cells import holds, is_dated, is_numeric, matches, spread, tidy, values_of
from evenhand.reading.conventions import settle
from evenhand.reading.dates import COMPACT, DOTTED, YEAR_LAST, order_votes, parse_dates
from evenhand.reading.numbers import (
    EITHER_MARK,
    decimal_votes,
    parse_numbers,
    percentages,
    plain_numbers,
    read_written,
    usual_unit,
)
from evenhand.reading.source import Source
from evenhand.settings import DataSettings
from evenhand.table.encoding import MOST_LEVELS
from evenhand.table.notation import Notation, as_strings
from evenhand.table.spellings import count_values, is_stray, other_spellings, respell

FEW_VALUES = 12
CODE = r"^([A-Za-z]{1,3}-?\d[\w.]*|\d{4,}[A-Z]{1,2}|\d+[A-Z]+\d\w*)$"  # V45.81, 0001F, 0SRC0J9
MARKS: dict[str | None, str] = {"point": ".", "comma": ","}
SYMBOL_STARTS = b"%$" + bytes(range(0xC2, 0xF1))  # in UTF-8
UNSPACED_SCRIPT = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]"


@dataclass(frozen=True)
class Column:
    kind: str
    values: np.ndarray | pd.Series
    notation: Notation
    findings: list[Finding] = field(default_factory=list)

    @cached_property
    def is_whole(self) -> bool:
        return self.kind == "number" and not (np.floor(self.values) < self.values).any()

    @property
    def can_name(self) -> bool:
        return self.kind == "category" or self.is_whole


def type_columns(
    cells: dict[str, pa.Array], declared: Mapping[str, str], source: Source, settings: DataSettings
) -> dict[str, Column]:
    """`declared` holds the kinds that need no guess. `cells` is emptied, so that a large table is not held twice."""
    guesses = {name: (declared[name], "") if name in declared else _guess_kind(cells[name]) for name in cells}
    for name in source.strings & cells.keys():
        if guesses[name][0] == "number" and not _are_amounts(cells[name]):
            guesses[name] = "category", ""
    marks = {name: decimal_votes(cells[name], unit) for name, (kind, unit) in guesses.items() if kind == "number"}
    orders = {name: order_votes(cells[name]) for name, (kind, _) in guesses.items() if kind == "date"}
    decimals, firsts = settle(marks, source.decimal), settle(orders)
    columns = {}
    for name, (kind, unit) in guesses.items():
        raw = cells.pop(name)
        if kind == "number":
            decimal = MARKS.get(settings.decimal) or decimals[name] or _likely_decimal(name, raw, marks[name], source)
            columns[name] = _numbers(name, raw, decimal, unit)
        elif kind == "date":
            columns[name] = _dates(name, raw, orders[name], firsts[name], settings.day_first)
        elif kind == "text":
            columns[name] = Column(kind, as_strings(tidy(raw)), Notation())
        else:
            columns[name] = _category(name, tidy(raw))
    return columns


def _guess_kind(cells: pa.Array) -> tuple[str, str]:
    """The kind, and the unit that is written beside numbers."""
    if is_dated(cells):
        return "date", ""
    sample = spread(cells)
    if _are_fractions(sample):
        return "number", ""
    sample = values_of(sample).drop_null()
    if len(sample) < min(len(cells), 200):  # mostly empty, so look at all that there is
        sample = spread(values_of(cells))
    if not len(sample):
        return "category", ""
    if plain_numbers(sample) is not None:
        return _kind_of_digits(sample), ""
    if matches(sample, r"\d").any():
        if np.mean(~np.isnat(parse_dates(spread(sample, 200)))) >= 0.9:
            return "date", ""
        unit = usual_unit(sample)
        if _are_numbers(sample, ~np.isnan(read_written(sample, unit=unit))):
            return "number", unit
    return "text" if _is_prose(sample, cells) else "category", ""


def _are_fractions(sample: pa.Array) -> bool:
    """Whole numbers may be codes or dates, but these need no closer look."""
    if is_numeric(sample):
        return not pa.types.is_integer(sample.type)
    numbers = plain_numbers(sample)
    return numbers is not None and bool((np.floor(numbers) < numbers).any())


def _are_amounts(strings: pa.Array) -> bool:
    """Strings of digits are codes. But pandas also leaves amounts as strings, if one is blank or has a `$`."""
    values = values_of(strings).drop_null().unique()
    if matches(values, r"^[\w.+-]+$").mean() < 0.5:
        return True
    return len(values) > MOST_LEVELS and not pc.all(pc.ascii_is_decimal(values)).as_py()


def _are_codes(cells: pa.Array, unread: pa.Array) -> bool:
    """Beside `V45` and `E909`, 250.01 is a code too. But a few error codes do not make measurements categories."""
    codes = unread.filter(matches(unread, CODE))
    if len(codes) < 2:
        return False
    filled = values_of(cells).drop_null()
    repeat = len(filled.unique()) <= 0.8 * len(filled)
    return len(codes) >= len(filled) / (200 if repeat else 20) or (repeat and len(codes.unique()) >= 5)


def _usual_symbol(cells: pa.Array) -> str:
    if not holds(cells, SYMBOL_STARTS):
        return ""
    sample = values_of(spread(cells, 50)).drop_null()
    signs = Counter(pc.extract_regex(sample, r"(?P<sign>[\p{Sc}%])").drop_null().field("sign").to_pylist())
    return next((sign for sign, count in signs.items() if count > len(sample) / 2), "")


def _kind_of_digits(sample: pa.Array) -> str:
    if not pc.all(pc.ascii_is_decimal(sample)).as_py():
        return "number"
    lengths = np.array(pc.binary_length(sample))
    if lengths.min() == lengths.max() >= 3 and pc.any(pc.starts_with(sample, "0")).as_py():
        return "category"  # postcodes and the like: a quantity is not padded with zeros
    if lengths.min() == lengths.max() >= 8 and matches(sample, COMPACT).all():
        return "number" if np.isnat(parse_dates(sample)).any() else "date"
    return "category" if lengths.min() > 15 else "number"  # more digits than a float holds


def _are_numbers(sample: pa.Array, readable: np.ndarray) -> bool:
    """Among many numbers a word is a missing value; among a few, as in `1, 2, 3+`, it is one more category."""
    numbers, words = (len(sample.filter(mask).unique()) for mask in (readable, ~readable))
    if numbers > FEW_VALUES:
        return bool(readable.mean() >= 0.9 or numbers >= 9 * words)
    return not words or (numbers > 1 and len(sample) >= 10 and (~readable).sum() <= max(1, len(sample) / 200))


def _is_prose(sample: pa.Array, cells: pa.Array) -> bool:
    distinct = sample.unique()
    words = np.mean(np.array(pc.count_substring_regex(distinct, r"\S*\pL\S*")))
    if matches(distinct, UNSPACED_SCRIPT).mean() > 0.5:
        words = max(words, np.mean(np.array(pc.count_substring_regex(distinct, UNSPACED_SCRIPT))) / 2.5)
    if words < 2.5:
        return False
    filled = tidy(cells).drop_null()
    return bool((words >= 5 and len(distinct) > 50) or len(filled.unique()) > len(filled) / 2)


def _likely_decimal(name: str, cells: pa.Array, votes: Counter[str], source: Source) -> str:
    """The decimal mark of a column that nothing in its file settles."""
    if not (votes[",?"] or (votes[".?"] and (source.separator == ";" or votes[","]))):
        return "," if votes[","] > votes["."] else "."
    text = values_of(cells)
    whole = matches(text, r"^-?[1-9]\d{0,2}$").any()
    if not (votes["."] or votes[","]):
        # Beside 516, a run of numbers that all have three digits after the mark is counting thousands.
        if votes[",?"] and (source.separator == "," or (whole and votes[",?"] >= 5)):
            return "."
        if not votes[",?"] and not whole:
            return "."
    example = (text.filter(matches(text, EITHER_MARK)).to_pylist() or ["1,234"])[0]
    raise UserError(
        f"In {name!r}, the mark in {example} could be a decimal mark or separate thousands. "
        "Set data.decimal to point or comma, whichever the file's decimal mark is."
    )


def _numbers(name: str, cells: pa.Array, decimal: str, unit: str) -> Column:
    values, percent = parse_numbers(cells, decimal, unit), percentages(cells)
    # 12% is 0.12, as in a spreadsheet, unless the bare numbers beside it are on the scale of 12.
    bare = np.abs(values[~percent])
    fractions = np.count_nonzero(bare > 1.5) <= 0.05 * np.count_nonzero(np.isfinite(bare))
    if fractions:
        values[percent] /= 100
    notation = Notation(decimal=decimal, unit=unit, symbol=_usual_symbol(cells), fractions=bool(fractions), strays=())
    return _with_strays(name, cells, Column("number", values, notation))


def _dates(name: str, cells: pa.Array, votes: Counter[str], first: str | None, day_first: bool | None) -> Column:
    """`first` is what the file shows, and `day_first` what the user has set."""
    if day_first is None and first is not None:
        day_first = first == "day"
    if day_first is None and votes["?"]:
        text = pc.ascii_lower(values_of(cells))
        example = text.filter(matches(text, YEAR_LAST))[0].as_py()
        raise UserError(
            f"The dates in {name!r}, such as {example}, could have the day or the month first. "
            "Set data.day_first to true or false."
        )
    dots_tell = day_first is not False or not matches(values_of(spread(cells)), DOTTED).any()
    notation = Notation(day_first=day_first, dots_tell=dots_tell, strays=())
    return _with_strays(name, cells, Column("date", notation.read(cells, "date", name), notation))


def _with_strays(name: str, cells: pa.Array, column: Column) -> Column:
    """Notes the cells that hold something, but no number or date."""
    kind, values, notation = column.kind, column.values, column.notation
    if not np.isnan(values).any():
        return column
    lost = values_of(cells.filter(np.isnan(values))).drop_null()
    if not len(lost):
        return column
    if kind == "number" and _are_codes(cells, lost):
        return _category(name, tidy(cells))
    notation = notation.model_copy(update={"strays": tuple(count_values(lost))[:200]})
    examples = listed([repr(value[:30]) for value in lost.unique()[:3].to_pylist()])
    usable = "finite number" if kind == "number" else kind
    message = f"{name!r} has {counted(len(lost), 'cell')} with no {usable}, such as {examples}, read as missing."
    return Column(kind, values, notation, [Finding("unreadable", name, message, len(lost) > 0.05 * len(cells))])


def _category(name: str, text: pa.Array) -> Column:
    if len(text.unique()) > max(50_000, len(text) / 2):  # codes, where no spelling is the usual one
        return Column("category", as_strings(text), Notation())
    counts = count_values(text)
    strays = {value: usual for value, usual in other_spellings(counts).items() if is_stray(value, usual, counts)}
    notation = Notation(levels=tuple(value for value in counts if value not in strays))
    joined = listed([f"{value!r} is read as {usual!r}" for value, usual in strays.items()], 3)
    findings = [Finding("spelling", name, f"In {name!r}, {joined}.")] if strays else []
    return Column("category", as_strings(respell(text, strays)), notation, findings)
