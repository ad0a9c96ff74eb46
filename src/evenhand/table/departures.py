"""New rows may write `1,234` or `01/02/2024` the other way from the training file. Their other cells tell."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np
import pyarrow as pa

from evenhand.reading.cells import matches
from evenhand.reading.conventions import all_settled, departures
from evenhand.reading.dates import order_votes
from evenhand.reading.numbers import decimal_votes, parse_numbers
from evenhand.table.notation import FEW_CELLS, Notation
from evenhand.table.schema import Cells, Schema

Ranges = Mapping[str, tuple[float, float]]  # by column, the least and greatest value that training makes plausible

# A column can depart from its decimal mark, or its order of day and month, only if some cell looks like this.
SIGNS = {".": r",|\..*\.", ",": r"\.", "date": r"^\s*\d\d?[-/.]"}
ORDERS = {True: "day", False: "month", None: None}


def shows_no_sign(schema: Schema, cells: Cells) -> bool:
    """A quick look, which spares most rows the voting."""
    for name, kind in schema.kinds.items():
        if kind in ("number", "date") and pa.types.is_string(cells[name].type):
            sign = SIGNS[schema.notation(name).decimal if kind == "number" else kind]
            if _shows(cells[name], sign):
                return False
    return True


def _shows(cells: pa.Array, sign: str) -> bool:
    if len(cells) > FEW_CELLS:
        return bool(matches(cells, sign).any())
    return any(cell and re.search(sign, cell) for cell in cells.to_pylist())


def as_written(schema: Schema, batches: Iterable[Cells], ranges: Ranges, usual_decimal: str | None) -> Schema:
    """The schema with the notations of these rows, which are read until those are clear."""
    notations = {name: schema.notation(name) for name in schema.kinds}
    marks: dict[str, Counter[str]] = {name: Counter() for name, kind in schema.kinds.items() if kind == "number"}
    orders: dict[str, Counter[str]] = {name: Counter() for name, kind in schema.kinds.items() if kind == "date"}
    for cells in batches:
        written = {name for name in notations if pa.types.is_string(cells[name].type)}
        for name in written & marks.keys():
            marks[name] += _marks(cells[name], notations[name], ranges.get(name))
        for name in written & orders.keys():
            orders[name] += order_votes(cells[name], notations[name].dots_tell)
        if all(all_settled({name: votes[name] for name in written & votes.keys()}) for votes in (marks, orders)):
            break
    decimals = departures(marks, {name: notations[name].decimal for name in marks}, usual_decimal)
    firsts = departures(orders, {name: ORDERS[notations[name].day_first] for name in orders})
    notations |= {name: notations[name].model_copy(update={"decimal": mark}) for name, mark in decimals.items()}
    notations |= {name: notations[name].model_copy(update={"day_first": at == "day"}) for name, at in firsts.items()}
    return schema.model_copy(update={"notations": notations})


def _marks(cells: pa.Array, notation: Notation, plausible: tuple[float, float] | None) -> Counter[str]:
    """Programs write `7.123` whatever the training file did. Where 7123 is out of all range, that is a vote."""
    votes = decimal_votes(cells, notation.unit)
    if plausible and notation.decimal == "," and set(votes) == {".?"}:
        with_point, with_comma = (np.nanmedian(parse_numbers(cells, mark, notation.unit)) for mark in ".,")
        if plausible[0] <= with_point <= plausible[1] and not plausible[0] <= with_comma <= plausible[1]:
            votes["."] = votes[".?"]
    return votes
