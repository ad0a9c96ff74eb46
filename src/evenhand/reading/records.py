"""JSON Lines, or one JSON array of records."""

import json
import re
from collections.abc import Iterator
from typing import Any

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
        raise UserError(f"{text.name} is empty. Export the table again.")
    names = distinct_names(keys)
    return Source(
        names, lambda: in_batches(([spell(r.get(k)) for k in keys] for r in _records(text)), names), decimal="."
    )


def _records(text: TextFile) -> Iterator[dict[str, Any]]:
    decode = json.JSONDecoder(parse_float=str, parse_int=str).decode  # numbers keep their exact text
    number = 1
    try:
        if text.head.lstrip().startswith("["):
            with text.open() as stream:
                if len(content := stream.read(LARGEST_ARRAY)) == LARGEST_ARRAY:
                    raise UserError(f"{text.name} is too large for one JSON array. Save it as JSON Lines.")
            yield from map(_flatten, decode(content.lstrip("\ufeff")))
            return
        for number, line in text.lines():  # noqa: B007
            if not line.startswith(("#", "//", "```")):
                yield _flatten(decode(line.removesuffix(",")))
    except (json.JSONDecodeError, AttributeError, RecursionError) as error:
        fix = "Each line must hold one whole object; if the file was cut off, copy it again"
        raise text.fault(number + getattr(error, "lineno", 1) - 1, f"is not a JSON record. {fix}") from None


def _flatten(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """`{"a": {"b": 1}}` has a column `a.b`."""
    flat: dict[str, Any] = {}
    for key, value in record.items():
        flat |= _flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat
