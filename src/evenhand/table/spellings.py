"""Which spellings of a category or a label name the same thing."""

import re
from collections.abc import Callable, Mapping, Sequence

import pyarrow as pa

from evenhand.reading.cells import fold

TRUTH_VALUES = {"true": "1", "yes": "1", "false": "0", "no": "0"}


def count_values(text: pa.Array) -> dict[str, int]:
    """Commonest first."""
    values, counts = (part.to_pylist() for part in text.drop_null().value_counts().flatten())
    return dict(sorted(zip(values, counts, strict=True), key=lambda pair: (-pair[1], pair[0])))


def other_spellings(counts: Mapping[str, int]) -> dict[str, str]:
    """Each value that has a commoner spelling, with that spelling."""
    usual: dict[str, str] = {}
    return {value: first for value in counts if (first := usual.setdefault(fold(value), value)) != value}


def is_stray(value: str, usual: str, counts: Mapping[str, int]) -> bool:
    if re.fullmatch(r"-?\d+([.,]0+)?", value):
        return True  # 3 and 3.0 are one number however often each is written
    return counts[value] <= max(counts[usual] / 20, min(2, counts[usual] / 4))


def respell(text: pa.Array, replacements: Mapping[str, str]) -> pa.Array:
    if not replacements:
        return text
    distinct = text.dictionary_encode()
    values = [replacements.get(value, value) for value in distinct.dictionary.to_pylist()]
    return pa.array(values, pa.string()).take(distinct.indices)


def known_spellings(text: pa.Array, known: Sequence[str]) -> dict[str, str]:
    """For the values that are not among the known ones, the known one that they stand for, if any."""
    unknown = set(text.drop_null().unique().to_pylist()).difference(known)
    found: dict[str, str] = {}
    keys: tuple[Callable[[str], str], ...] = (fold, _meaning)
    for key in keys:
        if unknown:
            index = {key(value): value for value in reversed(known)}
            found |= {value: index[key(value)] for value in sorted(unknown) if key(value) in index}
            unknown.difference_update(found)
    return found


def natural_order(value: str) -> tuple[object, ...]:
    """A sort key that puts 2 before 10, and `grade 2` before `grade 10`."""
    if re.fullmatch(r"[-+]?\d+([.,]\d+)?", value):
        return (0, float(value.replace(",", ".")), value)
    parts = re.split(r"(\d{1,18})", value.casefold())
    return (1, [int(part) if place % 2 else part for place, part in enumerate(parts)], value)


def _meaning(value: str) -> str:
    """What survives a trip through a spreadsheet or pandas, which turn 007 into 7 and `true` into a truth value."""
    folded = fold(value)
    if re.fullmatch(r"[-+]?\d{1,15}([.,]\d+)?", folded):
        return repr(float(folded.replace(",", "."))).removesuffix(".0")
    return TRUTH_VALUES.get(folded, folded)
