"""Champions that Evenhand 0.1.0 saved. They name each of its classes by the module that held it then."""

import json
from dataclasses import dataclass, fields
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
import pandas as pd

from evenhand.champion.model import Champion
from evenhand.champion.packing import ROOT, TAGS, pack, unpack
from evenhand.table.encoding import Encoder
from evenhand.table.encoding.categories import as_levels
from evenhand.table.encoding.keys import text_keys
from evenhand.table.encoding.layout import Columns
from evenhand.table.encoding.many_valued import Levels
from evenhand.table.encoding.quantities import Quantities, Scale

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
    champion.encoder = _encoder(champion.encoder)
    return unpack(pack(champion))


@dataclass(frozen=True)
class Topics:
    """Text was a few components of its TF-IDF."""

    column: str
    pipeline: Any

    @property
    def width(self) -> int:
        return self.pipeline[-1].n_components

    def apply(self, features: pd.DataFrame) -> Columns:
        return 4 * self.pipeline.transform(as_levels(features[self.column])), None


def _encoder(old: Any) -> Encoder:
    """It held a `Scale` for each number, and scikit-learn's target encoder for each category with many levels."""
    scales = [scale for own in old.scales.values() for scale in own]
    scale = Scale(*(np.array([getattr(own, field.name) for own in scales]) for field in fields(Scale)))
    quantities = Quantities({name: old.kinds[name] for name in old.scales}, scale, old.with_gaps)
    texts: list[Any] = [Topics(*pair) for pair in old.topics.items()]
    return Encoder(quantities, texts, [_levels(*pair) for pair in old.class_shares.items()], old.codes)


def _levels(column: str, model: Any) -> Levels:
    keys, mean = text_keys(model.categories_[0]), model.target_mean_
    values = (np.array(model.encodings_).T[np.argsort(keys)] - mean) / np.sqrt(mean * (1 - mean))
    return Levels([column], np.sort(keys), np.vstack([values, np.zeros(values.shape[1])]), keys[:0])


def _moved(entry: dict[str, Any]) -> dict[str, Any]:
    if str(entry.get("__module__")).startswith("evenhand.") and entry.get("__class__") in TAGS:
        entry["__module__"], _, entry["__class__"] = f"{ROOT}.{TAGS[entry['__class__']]}".rpartition(".")
    return entry
