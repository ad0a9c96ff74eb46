"""New rows for a trained schema, through the same readers as the training file."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from evenhand.errors import UserError
from evenhand.reading.cells import as_text, plain, values_of
from evenhand.reading.conventions import all_settled, departures
from evenhand.reading.dates import order_votes, parse_dates
from evenhand.reading.names import match_names
from evenhand.reading.numbers import decimal_votes, parse_numbers
from evenhand.reading.opening import open_source
from evenhand.reading.source import ReadRequest, Source
from evenhand.table.schema import Notation, Schema

CHECKED_ROWS = 100


def read_batches(path: Path | str, schema: Schema, sheet: str | None = None) -> Iterator[pd.DataFrame]:
    """Raw batches for `Schema.conform`, with a row for each data row. Other columns keep their exact text."""
    return batches_of(ReadRequest(Path(path), sheet=sheet), schema)


def batches_of(request: ReadRequest, schema: Schema) -> Iterator[pd.DataFrame]:
    expected = [*schema.kinds, schema.target]
    request = replace(
        request,
        expected=expected,
        usual_sheet=schema.sheet,
        usual_encoding=schema.encoding,
        usual_separator=schema.separator,
    )
    source, names = _open_named(request, schema)
    spelled = match_names([*expected, *schema.file_columns], names)
    schema.require(spelled, request.path.name)
    place = {name: position for position, name in enumerate(names)}
    places = {name: place[spelled[name]] for name in schema.kinds}
    notations = _other_notations(source, schema, places)
    used = {position: name for name, position in places.items()}
    start = 0
    for batch in source.batches():
        if not start:
            _check_kinds(batch, schema, places, request.path)
        columns = {}
        for position, cells in enumerate(map(plain, batch.columns)):
            if (name := used.get(position)) is None:
                cells = as_text(cells)
            elif name in notations:  # `conform` knows only the training file's notation
                cells = pa.array(notations[name].read(cells, schema.kinds[name], name))
            columns[names[position]] = cells
        frame = pa.table(columns).to_pandas(integer_object_nulls=True)
        yield frame.set_axis(pd.RangeIndex(start, start + len(frame)))
        start += len(frame)


def _open_named(request: ReadRequest, schema: Schema) -> tuple[Source, list[str]]:
    """A file that has none of the expected names is taken to have the training file's columns, in order."""
    source = open_source(request)
    if source.named and match_names(request.expected, source.names):
        return source, source.names
    orders = (list(schema.file_columns), schema.inputs, list(schema.kinds))
    names = next((order for order in orders if len(order) == len(source.names)), None)
    if names is None and not source.named:
        raise UserError(
            f"{request.path.name} has no header and {len(source.names)} columns, where the training file had "
            f"{len(schema.file_columns)}. Add a header that names them: {', '.join(list(schema.kinds)[:30])}."
        )
    if names is None or not source.named:
        return source, names or source.names
    # A file of a row or two gives no sign of whether it starts with a header, but the schema does.
    first = dict(zip(names, source.names, strict=True))
    if any(_is_known(first[name], schema.notation(name), kind) for name, kind in schema.kinds.items()):
        return open_source(replace(request, header=False)), names
    return source, source.names if schema.named else names


def _is_known(cell: str, notation: Notation, kind: str) -> bool:
    return cell in notation.levels or (kind in ("number", "date") and any(_readable(pa.array([cell]), notation, kind)))


def _readable(text: pa.Array, notation: Notation, kind: str) -> np.ndarray:
    values = parse_dates(text, serials=True) if kind == "date" else parse_numbers(text, notation.decimal, notation.unit)
    return ~np.isnan(values)


def _check_kinds(batch: pa.Table, schema: Schema, places: dict[str, int], path: Path) -> None:
    """A stray word among numbers is a missing value, but a column of words is the wrong column."""
    for name, kind in schema.kinds.items():
        if kind in ("number", "date"):
            text = values_of(plain(batch.column(places[name])[:CHECKED_ROWS])).drop_null()
            if len(text.unique()) > 1 and len(text) >= 5 and not _readable(text, schema.notation(name), kind).any():
                raise UserError(
                    f"{name!r} held {kind}s in training, but in {path.name} it holds values such as "
                    f"{text[0].as_py()[:40]!r}. Write them as plain {kind}s, and check the order of the columns."
                )


def _other_notations(source: Source, schema: Schema, places: dict[str, int]) -> dict[str, Notation]:
    """The columns that this file writes otherwise than the training file did. It is read until that is clear."""
    marks: dict[str, Counter[str]] = {name: Counter() for name, kind in schema.kinds.items() if kind == "number"}
    orders: dict[str, Counter[str]] = {name: Counter() for name, kind in schema.kinds.items() if kind == "date"}
    for batch in source.batches():
        written = {name for name in places if plain(batch.column(places[name])[:0]).type == pa.string()}
        for name in written & marks.keys():
            marks[name] += decimal_votes(plain(batch.column(places[name])), schema.notation(name).unit)
        for name in written & orders.keys():
            orders[name] += order_votes(plain(batch.column(places[name])), schema.notation(name).dots_tell)
        marks_clear = all_settled((marks[name] for name in written & marks.keys()), ".", ",")
        if marks_clear and all_settled((orders[name] for name in written & orders.keys()), "day", "month"):
            break
    notations = {name: schema.notation(name) for name in schema.kinds}
    decimals = departures(marks, {name: notations[name].decimal for name in marks}, ".", ",", source.decimal)
    learned = {name: {True: "day", False: "month", None: None}[notations[name].day_first] for name in orders}
    changes: dict[str, dict[str, object]] = {name: {"decimal": mark} for name, mark in decimals.items()}
    changes |= {
        name: {"day_first": first == "day"} for name, first in departures(orders, learned, "day", "month").items()
    }
    return {name: notations[name].model_copy(update=change) for name, change in changes.items()}
