"""Settings as Python keywords. Unlike the command line's, their values are typed and may be objects."""

import os
from collections.abc import Mapping
from copy import deepcopy
from typing import Any

import numpy as np
import pandas as pd

from evenhand.errors import UserError
from evenhand.project.configuration.composition import compose_groups
from evenhand.project.configuration.keys import GROUPS, LEARNER_GROUPS, dotted, is_learners, takes_null
from evenhand.project.configuration.notes import unused_settings
from evenhand.project.configuration.request import Request
from evenhand.project.configuration.validation import check_names, check_setting, validate
from evenhand.project.location import Project
from evenhand.settings import NO_REMEDY


def request_from_keywords(project: Project, keywords: Mapping[str, Any], progress: bool) -> Request:
    """The project's `conf/` is read, so that its models can be named. Its `params.yaml` describes another table."""
    objects = {key: keywords[key] for key in LEARNER_GROUPS.values() if isinstance(keywords.get(key), Mapping)}
    given = _checked(project, {**keywords, **{key: list(named) for key, named in objects.items()}})
    composed = compose_groups(project, {key: given.pop(key) for key in GROUPS if key in given})
    for group, listed in LEARNER_GROUPS.items():
        composed[group] |= _entries(group, objects.get(listed, {}), composed[group])
    for key in sorted(given, key=lambda key: not key.endswith("._target_")):  # a new class first, as it clears the rest
        _set(composed, key, given[key])
    settings, execution = validate(composed, project.root, names_remedies="remedies" in given)
    own = {"out": project.root, "command": "evenhand.compare(...)", "progress": progress}
    return Request(settings, execution.model_copy(update=own), unused_settings(settings, given))


def _checked(project: Project, keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Under dotted keys, less those that None leaves to `conf/`."""
    given = {"engine" if key == "engine.name" else key: value for key, value in dotted(_plain(keywords))}
    given = {key: value for key, value in given.items() if value is not None or ("." in key and takes_null(key))}
    if "out" in given:
        raise UserError("out is a setting of `evenhand run`. In Python, call the result's save(folder).")
    for key, value in given.items():
        if not is_learners(key):
            check_setting(project, key, [value], "in this call")
    return given


def _entries(group: str, objects: Mapping[str, Any], catalogue: dict[str, Any]) -> dict[str, Any]:
    """What the files in `conf/` would hold. A name in place of an object stands for that file."""
    entries = {}
    for name, given in objects.items():
        if isinstance(given, type):
            raise UserError(f"The {group} {name!r} is a class. Give an object, as in {given.__name__}().")
        if given is None or isinstance(given, str):
            check_names(group, [given or name], catalogue)
            entries[name] = deepcopy(catalogue[given or name])
        else:
            entries[name] = {"_target_": given}
    if group == "remedy" and NO_REMEDY in entries and entries[NO_REMEDY] != catalogue[NO_REMEDY]:
        raise UserError(f"The remedy {NO_REMEDY!r} is what all others are compared with. Give yours another name.")
    return entries


def _set(composed: dict[str, Any], key: str, value: Any) -> None:
    *sections, name = key.split(".")
    if is_learners(key):
        if len(sections) < 2:
            raise UserError(f"{key} is not a setting. Set models or remedies, or {{name: {{parameter: value}}}}.")
        if name == "_target_" and _target_of(composed[sections[0]].get(sections[1])) != value:
            composed[sections[0]][sections[1]] = {}  # another class, which the file's parameters would not fit
        check_names(sections[0], sections[1:2], composed[sections[0]])
    for section in sections:
        composed = composed.setdefault(section, {})
        if not isinstance(composed, dict):
            raise UserError(f"{key} cannot be set, as {section} is a chain or a single value. Give all of it anew.")
    composed[name] = value


def _target_of(entry: Any) -> Any:
    return entry.get("_target_") if isinstance(entry, dict) else None


def _plain(value: Any) -> Any:
    """As a YAML file would give it."""
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray | pd.Index):
        return [_plain(item) for item in value]
    if isinstance(value, np.generic):
        return value.item()
    return os.fspath(value) if isinstance(value, os.PathLike) else value
