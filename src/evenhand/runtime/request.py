"""What a user asked for: the layers of settings in their order, and notes on any that has no effect."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evenhand.errors import UserError
from evenhand.runtime.configuration import GROUPS, compose_settings
from evenhand.runtime.overrides import LEARNER_GROUPS, read_value, split_argument
from evenhand.runtime.params import dotted, read_params
from evenhand.runtime.project import Project
from evenhand.runtime.validation import check_key, check_names, validate
from evenhand.settings import Execution, Settings

_PATH_KEYS = ("data.path", "data.test_path", "out")


@dataclass(frozen=True)
class Request:
    settings: Settings
    execution: Execution
    notes: list[str]


def read_arguments(arguments: list[str]) -> dict[str, Any]:
    pairs = map(split_argument, arguments)
    return dict(dotted({key: read_value(key, text) for key, text in pairs}))


def resolve(project: Project, given: dict[str, Any], command: str) -> Request:
    overrides = layer(project, given)
    return request_from(compose_settings(project, overrides), project, overrides, command)


def layer(project: Project, given: dict[str, Any]) -> dict[str, Any]:
    """The command line over `params.yaml`, as dotted keys that are known to exist."""
    params = read_params(project.params) if project.exists and project.params.is_file() else {}
    for source, settings in (("in params.yaml", params), ("on the command line", given)):
        for key, value in settings.items():
            _check(project, key, value, source)
    params |= {key: _from_root(project, params[key]) for key in _PATH_KEYS if key in params}
    given = given | {key: os.path.expanduser(given[key]) for key in _PATH_KEYS if isinstance(given.get(key), str)}  # noqa: PTH111
    if "data.path" in given and not _same_file(given["data.path"], params.get("data.path")):
        params = {key: value for key, value in params.items() if not key.startswith("data.")}
    layered = params | given
    if "engine.name" in layered:
        layered["engine"] = given.get("engine") or layered["engine.name"]
        del layered["engine.name"]
    return {key: value for key, value in layered.items() if value is not None or key.startswith(("model.", "remedy."))}


def request_from(composed: dict[str, Any], project: Project, overrides: dict[str, Any], command: str) -> Request:
    settings, how = validate(composed)
    execution = Execution(**how | {"out": how["out"] or project.root}, command=command)
    return Request(settings, execution, _notes(settings, overrides))


def _check(project: Project, key: str, value: Any, source: str) -> None:
    if key.startswith(("hydra.", "hydra/")):
        raise UserError(f"{key} ({source}) has an effect only in a sweep. Give it to `evenhand run -m`.")
    check_key(key, source)
    group, _, rest = key.partition(".")
    if group in LEARNER_GROUPS:
        check_names(group, [rest.partition(".")[0]], project.options(group))
    elif (key in GROUPS or key == "engine.name") and value is not None:
        check_names(group, [value], project.options(group))


def _from_root(project: Project, path: Any) -> Any:
    """A path in `params.yaml` starts at the project's root, wherever the command is run."""
    if not isinstance(path, str):
        return path
    expanded = os.path.expanduser(path)  # noqa: PTH111 - keeps the path as it was written
    return expanded if project.root == Path.cwd() else str(project.root / expanded)


def _same_file(first: Any, second: Any) -> bool:
    return isinstance(first, str) and isinstance(second, str) and Path(first).resolve() == Path(second).resolve()


def _notes(settings: Settings, overrides: dict[str, Any]) -> list[str]:
    notes = []
    for key in overrides:
        group, _, rest = key.partition(".")
        name = rest.partition(".")[0]
        if group in LEARNER_GROUPS and name not in getattr(settings, group):
            notes.append(f"{key} has no effect, because this run does not use {name}.")
    return notes
