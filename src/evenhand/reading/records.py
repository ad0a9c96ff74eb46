"""Formats that name their own columns and have no layout to find: Parquet and JSON Lines."""

import io
import json
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from evenhand.errors import UserError
from evenhand.reading.cells import spell
from evenhand.reading.limits import check_shape, check_size
from evenhand.reading.names import distinct_names
from evenhand.reading.source import ReadRequest, Source, batch_rows
from evenhand.reading.text import TextFile, read_block

LARGEST_ARRAY = 200_000_000  # characters; unlike JSON Lines, one array must be parsed whole


def open_parquet(request: ReadRequest) -> Source:
    path = request.path
    with pq.ParquetFile(path) as file:
        fields, about = list(file.schema_arrow), file.metadata
    if request.whole:
        check_shape(path, about.num_rows, len(fields))
        check_size(path, sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups)))
    names = distinct_names(field.name for field in fields)

    def batches() -> Iterator[pa.Table]:
        with pq.ParquetFile(path, pre_buffer=False, buffer_size=1 << 16) as file:
            for batch in file.iter_batches(batch_rows(len(names))):
                yield pa.table(batch.columns, names=names)

    coded = frozenset(name for name, field in zip(names, fields, strict=True) if pa.types.is_dictionary(field.type))
    return Source(names, batches, categorical=coded)


def open_json(text: TextFile, request: ReadRequest) -> Source:
    """A record may leave a key out, so the names are those of all the records."""
    keys = list(dict.fromkeys(key for block in _blocks(text) for record in block for key in record))
    if not keys:
        raise UserError(f"{text.path.name} is empty. Export the table again.")
    check_shape(text.path, 0, len(keys))
    names = distinct_names(keys)

    def batches() -> Iterator[pa.Table]:
        for block in _blocks(text):
            for start in range(0, len(block), size := batch_rows(len(keys))):
                records = block[start : start + size]
                columns = [pa.array([spell(record.get(key)) for record in records], pa.string()) for key in keys]
                yield pa.table(columns, names=names)

    return Source(names, batches, list(text.findings), decimal=".", encoding=text.encoding)


def _blocks(text: TextFile) -> Iterator[list[dict[str, Any]]]:
    decode = json.JSONDecoder(parse_float=str, parse_int=str).decode  # numbers keep their exact text
    line = 0
    with text.open() as stream:
        try:
            if text.head.lstrip("\ufeff \t\r\n").startswith("["):
                if len(content := stream.read(LARGEST_ARRAY)) == LARGEST_ARRAY:
                    raise UserError(f"{text.path.name} is too large for one JSON array. Save it as JSON Lines.")
                yield [_flatten(record) for record in decode(content)]
            while block := read_block(stream, text.path):
                records = []
                for written in io.StringIO(block):
                    if (content := written.strip().removesuffix(",")) and not content.startswith(("#", "//", "```")):
                        records.append(_flatten(decode(content)))
                    line += 1
                yield records
        except (json.JSONDecodeError, TypeError, RecursionError) as error:
            place = line + getattr(error, "lineno", 1)
            fix = "Each line must hold one whole object; if the file was cut off, copy it again"
            raise UserError(f"Line {place:,} of {text.path.name} is not a JSON record. {fix}.") from None


def _flatten(record: Any) -> dict[str, Any]:
    """`{"a": {"b": 1}}` has a column `a.b`."""
    if not isinstance(record, dict):
        raise TypeError("not an object")
    if dict not in map(type, record.values()):
        return record
    flat: dict[str, Any] = {}
    for key, value in record.items():
        flat |= (
            {f"{key}.{inner}": cell for inner, cell in _flatten(value).items()}
            if isinstance(value, dict)
            else {key: value}
        )
    return flat
