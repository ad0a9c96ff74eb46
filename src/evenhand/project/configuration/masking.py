"""Finds settings that were written but have no effect, so that no edit is ignored in silence."""

from collections.abc import Iterable
from typing import Any

from evenhand.project.configuration.composition import GROUPS
from evenhand.project.configuration.overrides import LEARNER_GROUPS, as_text
from evenhand.project.configuration.params import read_params
from evenhand.project.location import Project
from evenhand.settings import Settings


def unused_settings(settings: Settings, keys: Iterable[str]) -> list[str]:
    owners = {key: key.split(".")[:2] for key in keys if key.split(".")[0] in LEARNER_GROUPS}
    return [
        f"{key} has no effect, because this run does not use {name}."
        for key, (group, name) in owners.items()
        if name not in getattr(settings, group)
    ]


def masked_settings(project: Project, settings: Settings, params: dict[str, Any], given: list[str]) -> list[str]:
    """Where one file overrules another. That the command line overrules them all surprises nobody."""
    preset = project.options("preset")[settings.preset]
    files = {
        f"conf/preset/{preset.name}": read_params(preset),
        "conf/config.yaml": _primary(project),
        "params.yaml": params,
    }
    keys = [key for held in files.values() for key in held]
    notes: dict[tuple[str, str], list[str]] = {}
    seen: dict[str, tuple[str, Any]] = {}
    for name, held in (_learner_files(project, settings, keys) | files).items():
        for key, value in held.items():
            if key in seen and key not in (*given, "defaults") and as_text(seen[key][1]) != as_text(value):
                notes.setdefault((name, seen[key][0]), []).append(key)
            seen[key] = (name, value)
    return [f"{later} overrules {earlier} on {', '.join(keys)}." for (later, earlier), keys in notes.items()]


def _primary(project: Project) -> dict[str, Any]:
    """The keys of `conf/config.yaml`, with any group choice that differs from the bundled one."""
    held = read_params(next(file for conf in project.conf_folders if (file := conf / "config.yaml").is_file()))
    entries = [entry for entry in held.get("defaults", []) if isinstance(entry, dict)]
    chosen = {group: entry[group] for entry in entries for group in GROUPS if group in entry}
    return held | {group: name for group, name in chosen.items() if name not in ("default", "local")}


def _learner_files(project: Project, settings: Settings, keys: list[str]) -> dict[str, dict[str, Any]]:
    """Only the files that one of `keys` could overrule, since reading all of them would slow every run."""
    return {
        f"conf/{group}/{file.name}": read_params(file, under=f"{group}.{name}.")
        for group in LEARNER_GROUPS
        for name, file in project.options(group).items()
        if name in getattr(settings, group) and any(key.startswith(f"{group}.{name}.") for key in keys)
    }
