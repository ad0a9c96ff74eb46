"""Champions that Evenhand 0.1.0 saved. They name each of its classes by the module that held it then."""

import json
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from evenhand.champion.model import Champion
from evenhand.champion.packing import ROOT, TAGS, pack, unpack

INDEX = "schema.json"  # in a skops file, it lists each object with its class and module


def with_modules_renamed(weights: Path) -> bytes:
    """The skops file, naming the modules that hold those classes now. The classes' names became the tags."""
    renamed = BytesIO()
    with ZipFile(weights) as old, ZipFile(renamed, "w") as new:
        for name in old.namelist():
            content = old.read(name)
            new.writestr(name, json.dumps(json.loads(content, object_hook=_moved)) if name == INDEX else content)
    return renamed.getvalue()


def upgraded(champion: Champion) -> Champion:
    """skops builds objects without `__init__`, so they lack their newer fields until they are unpacked."""
    return unpack(pack(champion))


def _moved(entry: dict[str, Any]) -> dict[str, Any]:
    if str(entry.get("__module__")).startswith("evenhand.") and entry.get("__class__") in TAGS:
        entry["__module__"], _, entry["__class__"] = f"{ROOT}.{TAGS[entry['__class__']]}".rpartition(".")
    return entry
