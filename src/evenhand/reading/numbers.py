"""Numbers as people write them: `1,234.5`, `1.234,5`, `(12)`, `$5`, `12 kg`, `4 days 06:04:38`.

Nearly every cell shows by itself which mark is its decimal mark. Only the likes of `1,234` need to be told.
"""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evenhand.reading.cells import holds, is_numeric, matches, only, spread, values_of

PLAIN = r"^[-+]?((\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|(?i:inf|infinity))$"
EITHER_MARK = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
WRITTEN_WITH = {
    ".": r"^[-+]?(\d*|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d*)?([eE][-+]?\d+)?$",
    ",": r"^[-+]?(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?([eE][-+]?\d+)?$",
}
CLEAR_POINT = re.compile(r"^-?(?:0\.\d+|\d+\.(?!\d{3}$)\d+)(?:e[-+]?\d+)?$", re.MULTILINE)
ENOUGH_VOTES = 20
TO_FLOAT = pc.CastOptions.unsafe(pa.float64())
OTHER_MARK = {".": ",", ",": "."}
BARE_DAYS = r"^\+?(\d{1,3})[ .:-]([0-2]\d:[0-5]\d:[0-5]\d(\.\d+)?)$"  # as Django, .NET and Slurm write them
CLOCK = rf"^(-?\d+ ?d(ays?)?,? \+?|-)?\d{{1,3}}(:[0-5]\d){{1,2}}(\.\d+)?$|^-?P(\d+D)?T[\d.HMS]+$|{BARE_DAYS}"
TIME_UNIT = r"(d|days?|h|hrs?|hours?|m|mins?|minutes?|s|secs?|seconds?|ms)"
SPAN = rf"^-?(\d+(\.\d+)? ?{TIME_UNIT},? ?)+$|^P\d+D$"
FOR_PANDAS = ((BARE_DAYS, r"\1 days \2"), (r"^([^:]*:\d\d)$", r"\1:00"), (r"d\b", "D"), (r"(hr|min|sec)s", r"\1"))
UNIT = r"^(?:(?P<before>[A-Z]{3} |[A-Z]{1,2}\$) ?)?[-+]?\d[\d.,' ]*?(?P<after> ?[\pL°][\pL°/.]{0,9}[23]?)?$"
ORNAMENTS = (
    (r"\s*[\p{Sc}%]\s*", ""),
    ("[\N{MINUS SIGN}\N{EN DASH}]", "-"),
    (r"^\((.+)\)$|^(.*\d)-$", r"-\1\2"),
    *[("(\\d)[ '\N{RIGHT SINGLE QUOTATION MARK}](\\d{3})\\b", r"\1\2")] * 2,  # twice, as the matches overlap
)


def plain_numbers(cells: pa.Array) -> np.ndarray | None:
    """The values of a column that needs no cleaning, or else None."""
    if not (is_numeric(cells) or pa.types.is_string(cells.type)):
        return None
    if pa.types.is_float32(cells.type):
        cells = cells.cast(pa.string())  # 0.1 stays 0.1, so it equals the same number read from text
    try:
        if len(cells) > 1000:
            pc.cast(cells[:20], options=TO_FLOAT)  # a cast that fails still visits every cell
        return pc.cast(cells, options=TO_FLOAT).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


def parse_numbers(cells: pa.Array, decimal: str = ".", unit: str = "") -> np.ndarray:
    """Finite floats, with NaN for every cell that holds none."""
    if pa.types.is_boolean(cells.type):
        cells = cells.cast(pa.int8())
    if pa.types.is_duration(cells.type):
        return cells.to_numpy(zero_copy_only=False) / _time_unit(unit)
    values = plain_numbers(cells) if decimal == "." or is_numeric(cells) else None
    if values is None:
        values = read_written(values_of(cells), decimal, unit)
    return np.where(np.isfinite(values), values + 0.0, np.nan)  # adding zero turns -0.0 into 0.0


def percentages(cells: pa.Array) -> np.ndarray:
    """Which cells have a per cent sign."""
    return matches(cells, "%") if holds(cells, b"%") else np.zeros(len(cells), bool)


def read_written(text: pa.Array, decimal: str = ".", unit: str = "") -> np.ndarray:
    if decimal == "." or not holds(text, b"."):
        values = plain_numbers(text if decimal == "." else pc.replace_substring(text, ",", "."))
        if values is not None:
            return values
    bare = _undress(text, unit)
    values = _read_with(bare, decimal)
    unread = np.isnan(values)
    values[unread] = _read_with(bare.filter(unread), OTHER_MARK[decimal])
    durations = f"{CLOCK}|{SPAN}" if re.fullmatch(TIME_UNIT, unit) else CLOCK  # elsewhere `5 m` may be metres
    if (unread := np.isnan(values)).any() and (timed := unread & matches(text, durations)).any():
        values[timed] = _durations(text.filter(timed)) / _time_unit(unit)
    return values


def decimal_votes(cells: pa.Array, unit: str = "") -> Counter[str]:
    """How many cells can only have each decimal mark. `.?` and `,?` count those that read both ways."""
    if not holds(cells, b".,"):
        return Counter()
    if not holds(cells, b","):  # then the first cells nearly always settle it
        points = len(CLEAR_POINT.findall("\n".join(filter(None, cells[:20].to_pylist()))))
        if points >= 3:
            return Counter({".": points})
    for part in (cells[:200], cells):
        bare = _undress(values_of(part), unit)
        point, comma = (matches(bare, WRITTEN_WITH[mark]) for mark in ".,")
        both, has_comma = matches(bare, EITHER_MARK), matches(bare, ",")
        counts = {".": point & ~comma, ",": comma & ~point, ".?": both & ~has_comma, ",?": both & has_comma}
        votes = +Counter({key: int(cast.sum()) for key, cast in counts.items()})
        if votes["."] + votes[","] >= ENOUGH_VOTES or len(part) == len(cells):
            break
    return votes


def usual_unit(text: pa.Array) -> str:
    """The unit or currency code that stands beside most of the numbers, if there is one."""
    sample = spread(text, 200)
    parts = pc.extract_regex(sample, UNIT).drop_null().to_pylist()
    units = Counter((part["before"] or part["after"]).strip() for part in parts)
    if units.pop("", 0) > len(sample) / 2:
        return ""
    # With two units, such as `kg` and `g` or `1st` and `2nd`, the numbers are not on one scale. Durations can be.
    shared = [unit for unit, count in units.items() if count >= 0.95 * units.total()]
    is_timed = matches(sample, f"{CLOCK}|{SPAN}").mean() >= 0.9 and matches(sample, SPAN).any()
    return "seconds" if is_timed and (not shared or len(parts) < len(sample) / 2) else "".join(shared)


def _undress(text: pa.Array, unit: str) -> pa.Array:
    if unit:
        text = pc.replace_substring_regex(text, rf"^\Q{unit}\E\s*|\s*\Q{unit}\E$", "")
    dressed = matches(text, r"[^\d.,eE+-]|-$")
    if not dressed.any():
        return text
    bare = text.filter(dressed)
    for pattern, replacement in ORNAMENTS:
        bare = pc.replace_substring_regex(bare, pattern, replacement)
    return pc.replace_with_mask(text, pa.array(dressed), bare)


def _read_with(text: pa.Array, decimal: str) -> np.ndarray:
    fits = matches(text, f"{WRITTEN_WITH[decimal]}|^[-+]?(?i:inf)")
    text = pc.replace_substring(pc.replace_substring(only(text, fits), OTHER_MARK[decimal], ""), ",", ".")
    return np.array(only(text, matches(text, PLAIN)).cast(pa.float64()))


def _time_unit(unit: str) -> np.timedelta64:
    """Durations are counted in the column's own unit of time, or else in seconds."""
    return _durations(pa.array([f"1 {unit}"]))[0] if re.fullmatch(TIME_UNIT, unit) else np.timedelta64(1, "s")


def _durations(text: pa.Array) -> np.ndarray:
    for pattern, replacement in FOR_PANDAS:
        text = pc.replace_substring_regex(text, pattern, replacement)
    return pd.to_timedelta(text.to_pandas(), errors="coerce").to_numpy()
