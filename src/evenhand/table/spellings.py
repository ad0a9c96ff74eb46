"""Which spellings of a category or a label name the same thing."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

import pyarrow as pa

from evenhand.reading.cells import fold

TRUTH_VALUES = {"true": "1", "yes": "1", "false": "0", "no": "0"}
TRUTH_LETTERS = {"t": "1", "y": "1", "f": "0", "n": "0"}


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
    unknown = sorted(set(text.drop_null().unique().to_pylist()).difference(known))
    if not unknown:
        return {}
    by_spelling, by_meaning, truths = _indexes(tuple(known))
    found = {value: by_spelling.get(fold(value)) or by_meaning.get(_meaning(value, truths)) for value in unknown}
    return {value: usual for value, usual in found.items() if usual}


@lru_cache(1000)
def _indexes(known: tuple[str, ...]) -> tuple[dict[str, str], dict[str, str], Mapping[str, str]]:
    """`N` is a truth value only where training had a true one beside it, and no other letters as in N, S, E, W."""
    meanings = {_meaning(value, TRUTH_VALUES | TRUTH_LETTERS) for value in known}
    are_truths = meanings >= {"0", "1"} and not any(len(meaning) == 1 for meaning in meanings - {"0", "1", "u"})
    truths = TRUTH_VALUES | TRUTH_LETTERS if are_truths else TRUTH_VALUES
    return {fold(value): value for value in known[::-1]}, {_meaning(v, truths): v for v in known[::-1]}, truths


def natural_order(value: str) -> tuple[object, ...]:
    """A sort key that puts 2 before 10, and `grade 2` before `grade 10`."""
    if re.fullmatch(r"[-+]?\d+([.,]\d+)?", value):
        return (0, float(value.replace(",", ".")), value)
    parts = re.split(r"(\d{1,18})", value.casefold())
    return (1, [int(part) if place % 2 else part for place, part in enumerate(parts)], value)


def _meaning(value: str, truths: Mapping[str, str]) -> str:
    """What survives a trip through a spreadsheet or pandas, which turn 007 into 7 and `true` into a truth value."""
    folded = fold(value)
    if re.fullmatch(r"[-+]?\d{1,15}([.,]\d+)?", folded):
        return repr(float(folded.replace(",", "."))).removesuffix(".0")
    return truths.get(folded, folded)
