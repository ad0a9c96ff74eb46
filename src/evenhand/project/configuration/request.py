"""What a user asked for: the command line over `params.yaml` over `conf/`."""

import os
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

from evenhand.errors import UserError
from evenhand.project.configuration.composition import compose_settings, expand_sweep
from evenhand.project.configuration.keys import (
    DEFAULTS,
    LEARNER_GROUPS,
    REMOVE,
    dotted,
    is_removed,
    section_of,
    takes_null,
)
from evenhand.project.configuration.notes import masked_settings, unused_settings
from evenhand.project.configuration.overrides import as_text, read_value, split_argument
from evenhand.project.configuration.params import primary_settings, project_params
from evenhand.project.configuration.table_fit import settings_that_fit
from evenhand.project.configuration.validation import check_setting, validate
from evenhand.project.location import Project
from evenhand.settings import Execution, Settings

Choices = dict[str, list[Any]]  # the values of each dotted key: one in a single run, any number in a sweep

_PATH_KEYS = ("data.path", "data.test_path", "out")
_FREE_TEXT = ("data", "out", "registry", "text", *LEARNER_GROUPS)
_ONLY_IN_CONF = ("models", "remedies", "preset", "engine.name")  # they have no default to go back to


@dataclass(frozen=True)
class Request:
    settings: Settings
    execution: Execution
    notes: list[str]  # on settings that have no effect


def read_arguments(arguments: list[str], project: Project | None = None) -> dict[str, Any]:
    """In a single run, `glob()` makes a list of models or remedies."""

    def value(key: str, text: str) -> Any:
        is_pattern = key in LEARNER_GROUPS.values() and text.startswith("glob(")
        return (is_pattern and project and expand_sweep(project, key, text)) or read_value(key, text)

    return dict(dotted({key: value(key, text) for key, text in map(split_argument, arguments)}))


def resolve(project: Project, given: dict[str, Any], command: str, table_if_none: str | None = None) -> Request:
    for key, value in given.items():
        if isinstance(value, str) and "," in value and section_of(key) not in _FREE_TEXT:
            raise UserError(f"{key} takes one value. To try each of {value}, use `evenhand run -m`.")
    choices = layer(project, {key: [value] for key, value in given.items()})
    composed = compose_settings(project, {key: values[0] for key, values in choices.items()})
    composed.setdefault("data", {}).setdefault("path", table_if_none)
    return request_from(composed, project, list(given), command)


def layer(project: Project, given: Choices) -> Choices:
    """The overrides for Hydra: the command line over `params.yaml`, every key known to exist."""
    params = {key: [value] for key, value in project_params(project).items()}
    for source, choices in (("in params.yaml", params), ("on the command line", given)):
        for key, values in choices.items():
            check_setting(project, key, values, source)
    standing = {key: values for key, values in _not_removed(params, list(given)).items() if key not in given}
    layered = _anchored(standing, project.root) | _anchored(given, Path.cwd())
    return {key: values for key, values in layered.items() if values != [None] or takes_null(key)}


def request_from(composed: dict[str, Any], project: Project, given: list[str], command: str) -> Request:
    """`given` holds the command line's keys."""
    params = _not_removed(project_params(project), given)
    in_files = _not_removed(primary_settings(project), given) | params
    _remove(composed, given)
    settings, execution = validate(composed, project.root, names_remedies="remedies" in (*params, *given))
    notes: list[str] = []
    if "data.path" in given:
        inherited = [key for key in composed["data"] if f"data.{key}" not in given]
        own_table = in_files.get("data.path") and project.root / Path(in_files["data.path"]).expanduser()
        data, notes = settings_that_fit(settings.data, inherited, own_table)
        settings = settings.model_copy(update={"data": data})
    notes += unused_settings(settings, [*_unlike_defaults(in_files), *given])
    notes += masked_settings(project, settings, params, given)
    return Request(settings, execution.model_copy(update={"command": command}), notes)


def _unlike_defaults(settings: dict[str, Any]) -> list[str]:
    """`params.yaml` spells some defaults out, which asks for nothing."""
    return [key for key, value in settings.items() if key not in DEFAULTS or as_text(value) != as_text(DEFAULTS[key])]


def _not_removed(settings: dict[str, Any], given: list[str]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if not is_removed(key, given)}


def _remove(composed: dict[str, Any], given: list[str]) -> None:
    """Hydra's `~key` takes a setting back to its default. A whole learner only leaves the grid: a vote may count it."""
    others = set(given)
    for group, listed in LEARNER_GROUPS.items():
        if gone := {name for name in composed[group] if f"{REMOVE}{group}.{name}" in given}:
            names = [composed[listed]] if isinstance(composed[listed], str) else composed[listed]
            composed[listed] = [name for name in names if name not in gone]
            others -= {f"{REMOVE}{group}.{name}" for name in gone}
    for key, _ in list(dotted(composed)):
        if is_removed(key, others) and key not in _ONLY_IN_CONF:
            *sections, name = key.split(".")
            del reduce(getitem, sections, composed)[name]


def _anchored(choices: Choices, start: Path) -> Choices:
    """A path in `params.yaml` starts at the project's root, wherever the command is run."""

    def anchor(path: Any) -> Any:
        if not isinstance(path, str):
            return path
        expanded = os.path.expanduser(path)  # noqa: PTH111 - unlike Path, this keeps the path as it was written
        return expanded if start == Path.cwd() else str(start / expanded)

    return {key: list(map(anchor, values)) if key in _PATH_KEYS else values for key, values in choices.items()}
