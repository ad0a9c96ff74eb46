"""Finds settings that were written but have no effect, so that no edit is ignored in silence."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from evenhand.project.configuration.keys import LEARNER_GROUPS, is_removed
from evenhand.project.configuration.overrides import as_text
from evenhand.project.configuration.params import is_chain, primary_settings, read_params
from evenhand.project.configuration.table_fit import unread_format_keys
from evenhand.project.location import Project
from evenhand.settings import FINALISTS, Settings


def unused_settings(settings: Settings, keys: Iterable[str]) -> list[str]:
    """`keys` are those that the user wrote. A preset may offer a setting in vain."""
    reasons, notes = _idle_settings(settings), []
    for key in dict.fromkeys(keys):
        group, name, *_ = [*key.split("."), ""]
        if group in LEARNER_GROUPS and name not in getattr(settings, group):
            notes.append(f"{key} has no effect, because this run does not use {name}.")
        elif key in reasons:
            notes.append(f"{key} has no effect{reasons[key]}.")
    return notes


def _idle_settings(settings: Settings) -> dict[str, str]:
    """Each setting that the others, or the table's format, leave nothing to do, with the rest of its sentence."""
    data, tuning, race = settings.data, settings.tuning, settings.race
    searchable = any(settings.model[name].search for name in settings.models)
    untunable = ", because none of this run's models has a `_search_` space"
    cells = len(settings.model) * len(settings.remedies)
    cases = [
        ("refits", settings.champion != "auto", f", because champion={settings.champion} is a single fit"),
        ("tuning.trials", tuning.trials and not searchable, untunable),
        ("tuning.models", not searchable, untunable),
        ("tuning.models", not tuning.trials, ", because tuning.trials is 0"),
        ("race.rungs", race.rungs and cells <= FINALISTS, f", because a race keeps {FINALISTS} cells"),
        ("split.test_size", data.test_path, ", because data.test_path gives the test rows"),
        ("beta", "fbeta" not in settings.metric, f" but on the F-beta columns, because metric is {settings.metric}"),
    ]
    reasons = {key: reason for key, holds, reason in cases if holds}
    for key, kind in unread_format_keys(data).items():
        reasons[f"data.{key}"] = f", because {Path(data.path).name} is not {kind}"
    return reasons


def masked_settings(project: Project, settings: Settings, params: dict[str, Any], given: list[str]) -> list[str]:
    """Where one file overrules another. That the command line overrules them all surprises nobody."""
    preset = project.options("preset")[settings.preset]
    files = {
        f"conf/preset/{preset.name}": read_params(preset),
        "conf/config.yaml": primary_settings(project),
        "params.yaml": params,
    }
    keys = [key for held in files.values() for key in held]
    overruled: dict[tuple[str, str], list[str]] = {}
    seen: dict[str, tuple[str, Any]] = {}
    for name, held in (_learner_files(project, settings, keys) | files).items():
        for key, value in held.items():
            settled = key in (*given, "defaults") or is_removed(key, given)
            if key in seen and not settled and as_text(seen[key][1]) != as_text(value):
                overruled.setdefault((name, seen[key][0]), []).append(key)
            seen[key] = (name, value)
    notes = [f"{later} overrules {earlier} on {', '.join(keys)}." for (later, earlier), keys in overruled.items()]
    if not project.exists and project.params.is_file():
        notes.append("params.yaml is not read, because this folder is not an Evenhand project; see `evenhand init`.")
    return notes


def _learner_files(project: Project, settings: Settings, keys: list[str]) -> dict[str, dict[str, Any]]:
    """Only the files that one of `keys` could overrule, since reading all of them would slow every run."""
    return {
        f"conf/{group}/{file.name}": read_params(file, under=f"{group}.{name}.")
        for group in LEARNER_GROUPS
        for name, file in project.options(group).items()
        if name in getattr(settings, group) and any(key.startswith(f"{group}.{name}.") for key in keys)
        if not is_chain(file)
    }
