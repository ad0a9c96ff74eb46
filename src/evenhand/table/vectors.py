"""A column whose cells each hold several numbers, such as coordinates or an embedding, becomes a column for each."""

from collections.abc import Collection, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenhand.reading.cells import as_text, holds, is_number_list, matches, only, spread, values_of

NUMBER = r'"?(?:[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan|null|none)"?'
FRACTION = r"[-+]?\d+\.\d+"
BETWEEN = r"(?:\s*[,;]\s*|\s+)"
SEVERAL = rf"\s*{NUMBER}(?:{BETWEEN}{NUMBER})+\s*"
# `(10, 20]` is a range, and `1,3` without brackets a number or a choice of answers.
VECTOR = rf"(?i)^(?:(?:point ?)?\({SEVERAL}\)|\[{SEVERAL}\]|\{{{SEVERAL}\}}|{FRACTION}(?:{BETWEEN}{FRACTION})+)$"
SHORT_LIST = rf"(?i)^\[\s*(?:{NUMBER})?\s*\]$"
DEBIT = r"^\(\d{1,3}(?:,\d{3})+(?:\.\d+)?\)$"


def find_vectors(cells: Mapping[str, pa.Array], declared: Collection[str] = ()) -> dict[str, int]:
    """The columns that hold vectors, each with its longest. Those of a `declared` kind stay whole."""
    lengths = {
        name: pc.max(pc.list_value_length(_lists(column))).as_py()
        for name, column in cells.items()
        if name not in declared and f"{name}[0]" not in cells and _holds_vectors(column)
    }
    return {name: length for name, length in lengths.items() if length}


def part_names(name: str, length: int) -> list[str]:
    return [f"{name}[{place}]" for place in range(length)]


def split_vectors(cells: Mapping[str, pa.Array], lengths: Mapping[str, int]) -> dict[str, pa.Array]:
    """The same columns, with the parts of each vector in its place. A shorter vector lacks its last numbers."""
    columns: dict[str, pa.Array] = {}
    for name, column in cells.items():
        if name in lengths:
            columns.update(zip(part_names(name, lengths[name]), _parts(column, lengths[name]), strict=True))
        else:
            columns[name] = column
    return columns


def _holds_vectors(cells: pa.Array) -> bool:
    if not pa.types.is_string(cells.type):
        return is_number_list(cells)
    if not holds(cells, b"([{,; \t"):  # which spares thousands of plain columns the patterns
        return False
    sample = values_of(spread(cells, 200)).drop_null()
    vectors = matches(sample, VECTOR) & ~matches(sample, DEBIT)
    return bool(vectors.any() and (vectors | matches(sample, SHORT_LIST)).mean() >= 0.9)


def _lists(cells: pa.Array) -> pa.Array:
    """Null where a cell holds no vector."""
    if is_number_list(cells):
        return cells
    text = values_of(cells)
    text = only(text, matches(text, f"{VECTOR}|{SHORT_LIST}"))
    return pc.split_pattern_regex(pc.replace_substring_regex(text, r'(?i)^(point)?[\s(\[{]+|[\s)\]}]+$|"', ""), BETWEEN)


def _parts(cells: pa.Array, length: int) -> list[pa.Array]:
    lists = _lists(cells)
    sizes = np.array(pc.list_value_length(lists).fill_null(0))
    starts, numbers = sizes.cumsum() - sizes, lists.flatten()
    parts = [numbers.take(pa.array(starts + place, mask=sizes <= place)) for place in range(length)]
    misfits = sizes > length
    if lists is not cells:
        misfits |= np.array(lists.is_null()) & np.array(values_of(cells).is_valid())
    if not misfits.any():
        return parts
    # As words among numbers, these cells are then named, or refused, like any others that cannot be read.
    complaint = pc.binary_join_element_wise(as_text(cells), f"(not {length} numbers)", " ")
    return [pc.if_else(misfits, complaint, as_text(part)) for part in parts]
