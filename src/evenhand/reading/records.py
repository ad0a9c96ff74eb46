"""JSON Lines, or one JSON array of records."""

import io
import json
import re
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from evenhand.errors import UserError
from evenhand.reading.cells import spell
from evenhand.reading.names import distinct_names
from evenhand.reading.source import Source, in_batches
from evenhand.reading.text import TextFile

JSON = re.compile(r'\s*(((#|//|```).*\s+){0,20}(\[\s*)?\{\s*["}]|\[\s*\]\s*$)')
LARGEST_ARRAY = 200_000_000  # characters; unlike JSON Lines, one array must be parsed whole


def open_json(text: TextFile) -> Source:
    """A record may leave a key out, so the names are those of all the records."""
    keys = list(dict.fromkeys(key for record in _records(text) for key in record))
    if not keys:
        raise UserError(f"{text.path.name} is empty. Export the table again.")
    names = distinct_names(keys)

    def batches() -> Iterator[pa.Table]:
        return in_batches(([spell(record.get(key)) for key in keys] for record in _records(text)), names)

    return Source(names, batches, decimal=".")


def _records(text: TextFile) -> Iterator[dict[str, Any]]:
    decode = json.JSONDecoder(parse_float=str, parse_int=str).decode  # numbers keep their exact text
    line = 0
    with text.open() as stream:
        try:
            if text.head.lstrip().startswith("["):
                if len(content := stream.read(LARGEST_ARRAY)) == LARGEST_ARRAY:
                    raise UserError(f"{text.path.name} is too large for one JSON array. Save it as JSON Lines.")
                yield from map(_flatten, decode(content.lstrip("\ufeff")))
            while block := text.read_block(stream):
                for written in io.StringIO(block):
                    if (content := written.strip().removesuffix(",")) and not content.startswith(("#", "//", "```")):
                        yield _flatten(decode(content))
                    line += 1
        except (json.JSONDecodeError, TypeError, RecursionError) as error:
            place = line + getattr(error, "lineno", 1)
            fix = "Each line must hold one whole object; if the file was cut off, copy it again"
            raise UserError(f"Line {place:,} of {text.path.name} is not a JSON record. {fix}.") from None


def _flatten(record: Any) -> dict[str, Any]:
    """`{"a": {"b": 1}}` has a column `a.b`."""
    if not isinstance(record, dict):
        raise TypeError("not an object")
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{inner}": cell for inner, cell in _flatten(value).items()}
        else:
            flat[key] = value
    return flat
