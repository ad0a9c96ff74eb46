"""A champion as skops is given it: with no module of Evenhand's named, and in few pieces.

Tags and the fields of their classes are the saved format. A class may move, and may gain a field that has a default.
"""

import copy
import json
from collections.abc import Callable
from functools import cached_property
from importlib import import_module
from inspect import isfunction, signature
from typing import Any

import numpy as np

from evenhand.champion.groves import is_grove, join_trees, split_trees

ROOT = __name__.partition(".")[0]  # the copy that ships with a champion has another name
TAG = "__evenhand__"
TAGS = {
    "Blend": "deciding.blend.Blend",
    "Calibration": "deciding.calibration.Calibration",
    "Champion": "champion.model.Champion",
    "Codes": "table.encoding.categories.Codes",
    "Embedding": "table.encoding.embedding.Embedding",
    "Encoder": "table.encoding.encoder.Encoder",
    "Fitted": "learning.fitting.Fitted",
    "Forest": "learning.learners.forest.Forest",
    "KernelSVM": "learning.learners.kernel_svm.KernelSVM",
    "Layout": "table.encoding.layout.Layout",
    "Levels": "table.encoding.many_valued.Levels",
    "Meaning": "table.encoding.text.Meaning",
    "Member": "champion.model.Member",
    "Quantities": "table.encoding.quantities.Quantities",
    "Rule": "deciding.rules.Rule",
    "SampledTree": "learning.learners.sampled_tree.SampledTree",
    "Scale": "table.encoding.quantities.Scale",
    "Text": "table.encoding.text.Text",
    "Topics": "champion.format_1.Topics",
    "Vocabulary": "table.encoding.words.Vocabulary",
    "Vote": "learning.voting.Vote",
    "Words": "table.encoding.words.Words",
}
TAG_OF = {f"{ROOT}.{home}": tag for tag, home in TAGS.items()}
MANY = 16  # skops spends a few hundred bytes on each item, so longer runs of them are stored as one
FOR_FITTING_ONLY = {"BalancedRandomForestClassifier": {"pipelines_": (), "samplers_": ()}}  # they repeat every tree

READERS: dict[str, Callable[[Any], Any]] = {
    "texts": json.loads,
    "text array": lambda texts: np.array(json.loads(texts), dtype=object),
    "vocabulary": lambda parts: dict(zip(json.loads(parts[0]), parts[1].tolist(), strict=True)),
    "grove": split_trees,
}


def pack(value: Any) -> Any:
    if compact := _compact(value):
        return {TAG: compact[0], "content": compact[1]}
    named = value if isfunction(value) else type(value)
    if not named.__module__.startswith(f"{ROOT}."):
        return _with_parts(value, pack)
    if hasattr(value, "forest_"):  # inside another estimator, it has kept its training rows and oneDAL's trees
        return pack(value.portable())
    name = f"{named.__module__}.{named.__qualname__}"
    if name not in TAG_OF:
        raise LookupError(f"{name} needs a line in TAGS, in {__name__}, before a champion can hold it.")
    return {TAG: TAG_OF[name], "content": None if isfunction(value) else pack(_fields(value))}


def unpack(value: Any) -> Any:
    if not (type(value) is dict and TAG in value):
        return _with_parts(value, unpack)
    if value[TAG] in READERS:
        return READERS[value[TAG]](value["content"])
    module, _, name = TAGS[value[TAG]].rpartition(".")
    maker, fields = getattr(import_module(f"{ROOT}.{module}"), name), unpack(value["content"])
    if fields is None:
        return maker
    # Going through `__init__` gives its default to each field that is newer than the file.
    made = maker(**{name: fields[name] for name in signature(maker).parameters if name in fields})
    vars(made).update(fields)
    return made


def _fields(own: Any) -> dict[str, Any]:
    return {
        name: value
        for name, value in vars(own).items()
        if not isinstance(getattr(type(own), name, None), cached_property)
    }


def _compact(value: Any) -> tuple[str, Any] | None:
    """A key of `READERS`, and what it reads."""
    if is_grove(value):
        return "grove", join_trees(value)
    is_array = type(value) is np.ndarray and value.dtype == object and value.ndim == 1
    if not (is_array or type(value) in (list, dict)) or len(value) < MANY:
        return None
    if not all(isinstance(item, str) for item in value):
        return None
    if type(value) is not dict:
        return "text array" if is_array else "texts", json.dumps(list(value))
    if all(type(item) is str for item in value.values()):
        return "texts", json.dumps(value)
    if all(type(item) is int or isinstance(item, np.integer) for item in value.values()):
        return "vocabulary", (json.dumps(list(value)), np.array(list(value.values())))
    return None


def _with_parts(value: Any, change: Callable[[Any], Any]) -> Any:
    """A copy with each part changed. Estimators are opened because ensembles hold trees and Evenhand's learners."""
    if type(value) in (list, tuple):
        return type(value)(map(change, value))
    if type(value) is dict:
        return {key: change(item) for key, item in value.items()}
    if type(value).__module__.startswith(("sklearn.", "imblearn.")) and hasattr(value, "get_params"):
        changed = copy.copy(value)
        parts = vars(value) | FOR_FITTING_ONLY.get(type(value).__name__, {})
        vars(changed).update({name: change(part) for name, part in parts.items()})
        return changed
    return value
