"""Settings as Python keywords. Unlike the command line's, their values are typed and may be objects."""

import os
from collections.abc import Mapping
from copy import deepcopy
from typing import Any

import numpy as np
import pandas as pd

from evenhand.errors import UserError
from evenhand.project.configuration.composition import GROUPS, compose_groups
from evenhand.project.configuration.masking import unused_settings
from evenhand.project.configuration.overrides import LEARNER_GROUPS
from evenhand.project.configuration.params import dotted
from evenhand.project.configuration.request import Request, check_setting, takes_null
from evenhand.project.configuration.validation import check_names, validate
from evenhand.project.location import Project
from evenhand.settings import NO_REMEDY, Execution

GROUP_OF = {"models": "model", "remedies": "remedy"}


def request_from_keywords(project: Project, keywords: Mapping[str, Any], progress: bool) -> Request:
    """The project's `conf/` is read, so that its models can be named. Its `params.yaml` describes another table."""
    named = {key: keywords[key] for key in GROUP_OF if isinstance(keywords.get(key), Mapping)}
    plain = _plain({key: list(value) if key in named else value for key, value in keywords.items()})
    given = {"engine" if key == "engine.name" else key: value for key, value in dotted(plain)}
    given = {key: value for key, value in given.items() if value is not None or ("." in key and takes_null(key))}
    if "out" in given:
        raise UserError("out is a setting of `evenhand run`. In Python, call the result's save(folder).")
    for key, value in given.items():
        if key.partition(".")[0] not in LEARNER_GROUPS:
            check_setting(project, key, [value], "in this call")
    composed = compose_groups(project, {key: given.pop(key) for key in GROUPS if key in given})
    for key, objects in named.items():
        composed[GROUP_OF[key]] |= _entries(GROUP_OF[key], objects, composed[GROUP_OF[key]])
    for key, value in sorted(given.items(), key=lambda item: not item[0].endswith("._target_")):
        _set(composed, key, value)
    settings, how = validate(composed, names_remedies="remedies" in given)
    own = {"out": project.root, "home": project.root, "command": "evenhand.compare(...)", "progress": progress}
    return Request(settings, Execution.model_validate(how | own), unused_settings(settings, given))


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
    if group == "remedy" and entries.get(NO_REMEDY, catalogue[NO_REMEDY]) != catalogue[NO_REMEDY]:
        raise UserError(f"The remedy {NO_REMEDY!r} is what all others are compared with. Give yours another name.")
    return entries


def _set(composed: dict[str, Any], key: str, value: Any) -> None:
    *sections, name = key.split(".")
    if key.partition(".")[0] in LEARNER_GROUPS:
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
