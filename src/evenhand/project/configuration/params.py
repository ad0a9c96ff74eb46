"""Reads settings files. OmegaConf would read them as YAML 1.1, where the label `no` is False and `010` is 8."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, SafeRepresenter, YAMLError

from evenhand.errors import UserError
from evenhand.files import replacing
from evenhand.project.configuration.keys import GROUPS, dotted, is_learners, is_parameter
from evenhand.project.location import Project


def project_params(project: Project) -> dict[str, Any]:
    return read_params(project.params) if project.exists and project.params.is_file() else {}


def primary_settings(project: Project) -> dict[str, Any]:
    """The keys of `conf/config.yaml`, with any group choice that differs from the bundled one."""
    held = read_params(next(file for conf in project.conf_folders if (file := conf / "config.yaml").is_file()))
    entries = [entry for entry in held.get("defaults", []) if isinstance(entry, dict)]
    chosen = {group: entry[group] for entry in entries for group in GROUPS if group in entry}
    return held | {group: name for group, name in chosen.items() if name not in ("default", "local")}


def read_params(path: Path, under: str = "") -> dict[str, Any]:
    """Each setting under its dotted key. A null one is left out, unless it is a learner's parameter."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        typed, written = YAML(typ="safe").load(text) or {}, YAML(typ="base").load(text) or {}
    except (YAMLError, UnicodeDecodeError) as error:
        cause = str(error).replace('in "<unicode string>", ', "at ").split("To suppress")[0].strip()
        raise UserError(f"Cannot read {path.name}, which must be YAML in UTF-8: {cause}") from None
    if not isinstance(typed, dict):
        raise UserError(f"{path.name} must hold `key: value` lines.")
    settings = {
        key: value if is_learners(f"{under}{key}") else _as_written(value, written.get(key, value))
        for key, value in typed.items()
    }
    return {key: value for key, value in dotted(settings, under) if value is not None or is_parameter(key)}


def is_chain(path: Path) -> bool:
    """Whether a remedy's file is a list of steps."""
    return bool(re.match(rb"(\s*(#.*|---)\n)*\s*(-\s|\[)", path.read_bytes()))


@contextmanager
def editing_params(path: Path) -> Iterator[dict[str, Any]]:
    """The file's content, to be changed and written back with its comments and quotes."""
    yaml = YAML()
    yaml.width, yaml.preserve_quotes = 4096, True
    yaml.representer.add_representer(type(None), SafeRepresenter.represent_none)
    yield (params := yaml.load(path))
    with replacing(path) as draft:
        yaml.dump(params, draft)


def _as_written(typed: Any, written: Any) -> Any:
    if isinstance(typed, dict) and isinstance(written, dict):
        return {key: _as_written(value, written.get(key, value)) for key, value in typed.items()}
    if isinstance(typed, list):
        return [_as_written(*pair) for pair in zip(typed, written, strict=True)]
    return None if typed is None else written
