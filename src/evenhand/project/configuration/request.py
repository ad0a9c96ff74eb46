"""What a user asked for: the command line over `params.yaml` over `conf/`."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evenhand.errors import UserError
from evenhand.project.configuration.composition import GROUPS, compose_settings, expand_sweep
from evenhand.project.configuration.masking import masked_settings, primary_settings, unused_settings
from evenhand.project.configuration.overrides import (
    LEARNER_GROUPS,
    LISTED_IN,
    REMOVE,
    as_text,
    is_hydras,
    read_value,
    split_argument,
)
from evenhand.project.configuration.params import dotted, is_chain, read_params
from evenhand.project.configuration.removal import is_removed, remove_settings
from evenhand.project.configuration.table_fit import settings_that_fit
from evenhand.project.configuration.validation import check_key, check_names, known_keys, validate
from evenhand.project.location import Project
from evenhand.settings import Execution, Settings

Choices = dict[str, list[Any]]  # the values of each dotted key: one in a single run, any number in a sweep

_PATH_KEYS = ("data.path", "data.test_path", "out")
_FREE_TEXT = ("data", "out", "registry", "text")


@dataclass(frozen=True)
class Request:
    settings: Settings
    execution: Execution
    notes: list[str]  # on settings that have no effect


def read_arguments(arguments: list[str], project: Project | None = None) -> dict[str, Any]:
    """In a single run, `glob()` makes a list of models or remedies."""

    def value(key: str, text: str) -> Any:
        names = key in LISTED_IN.values() and text.startswith("glob(") and project and expand_sweep(project, key, text)
        return names or read_value(key, text)

    return dict(dotted({key: value(key, text) for key, text in map(split_argument, arguments)}))


def resolve(project: Project, given: dict[str, Any], command: str, table_if_none: str | None = None) -> Request:
    for key, value in given.items():
        if isinstance(value, str) and "," in value and key.split(".")[0] not in (*_FREE_TEXT, *LEARNER_GROUPS):
            raise UserError(f"{key} takes one value. To try each of {value}, use `evenhand run -m`.")
    choices = layer(project, {key: [value] for key, value in given.items()})
    composed = compose_settings(project, {key: values[0] for key, values in choices.items()})
    composed.setdefault("data", {}).setdefault("path", table_if_none)
    return request_from(composed, project, list(given), command)


def layer(project: Project, given: Choices) -> Choices:
    """The overrides for Hydra: the command line over `params.yaml`, every key known to exist."""
    params = {key: [value] for key, value in _params(project).items()}
    for source, choices in (("in params.yaml", params), ("on the command line", given)):
        for key, values in choices.items():
            check_setting(project, key, values, source)
    params, given = _anchored(params, project.root), _anchored(given, Path.cwd())
    layered = {key: values for key, values in params.items() if key not in given and not is_removed(key, given)} | given
    return {key: values for key, values in layered.items() if values != [None] or takes_null(key)}


def request_from(composed: dict[str, Any], project: Project, given: list[str], command: str) -> Request:
    params = {key: value for key, value in _params(project).items() if not is_removed(key, given)}
    written = {key: value for key, value in primary_settings(project).items() if not is_removed(key, given)} | params
    remove_settings(composed, given)
    settings, how = validate(composed, names_remedies="remedies" in (*params, *given))
    execution = Execution.model_validate(
        how | {"out": how["out"] or project.root, "home": project.root, "command": command}
    )
    notes: list[str] = []
    if "data.path" in given:
        inherited = [key for key in composed["data"] if f"data.{key}" not in given]
        own_table = written.get("data.path") and project.root / Path(written["data.path"]).expanduser()
        data, notes = settings_that_fit(settings.data, inherited, own_table)
        settings = settings.model_copy(update={"data": data})
    defaults = known_keys()  # params.yaml spells some out, which asks for nothing
    chosen = [key for key, value in written.items() if key not in defaults or as_text(value) != as_text(defaults[key])]
    notes += unused_settings(settings, [*chosen, *given]) + masked_settings(project, settings, params, given)
    if not project.exists and project.params.is_file():
        notes.append("params.yaml is not read, because this folder is not an Evenhand project; see `evenhand init`.")
    return Request(settings, execution, notes)


def _params(project: Project) -> dict[str, Any]:
    return read_params(project.params) if project.exists and project.params.is_file() else {}


def check_setting(project: Project, key: str, values: list[Any], source: str) -> None:
    if is_hydras(key):
        raise UserError(f"{key} ({source}) has an effect only in a sweep. Give it to `evenhand run -m`.")
    group, _, rest = key.removeprefix(REMOVE).partition(".")
    is_section = bool(rest) if group in LEARNER_GROUPS else any(is_removed(known, [key]) for known in known_keys())
    if not (key.startswith(REMOVE) and is_section):
        check_key(key.removeprefix(REMOVE), source)
    if group in LEARNER_GROUPS:
        _check_learner(project, group, *rest.split(".", 1))
    elif key in GROUPS and values != [None]:
        check_names(group, values, project.options(group))


def _check_learner(project: Project, group: str, name: str, parameter: str = "") -> None:
    files = project.options(group)
    check_names(group, [name], files)
    if parameter and not parameter[0].isdecimal() and is_chain(files[name]):
        raise UserError(f"{name} is a chain. Number the step, as in {group}.{name}.0.{parameter}.")


def takes_null(key: str) -> bool:
    """For any other key, null means "whatever `conf/` says"."""
    return key.split(".")[0] in (*LEARNER_GROUPS, "data") or key in ("race.max_rows", "plan.seconds", "engine.address")


def _anchored(choices: Choices, start: Path) -> Choices:
    """A path in `params.yaml` starts at the project's root, wherever the command is run."""

    def anchor(path: Any) -> Any:
        if not isinstance(path, str):
            return path
        expanded = os.path.expanduser(path)  # noqa: PTH111 - unlike Path, this keeps the path as it was written
        return expanded if start == Path.cwd() else str(start / expanded)

    return {key: list(map(anchor, values)) if key in _PATH_KEYS else values for key, values in choices.items()}
