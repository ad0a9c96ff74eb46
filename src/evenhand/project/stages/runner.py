"""Runs one stage of `dvc.yaml`."""

import os
import time
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import yaml

from evenhand.errors import UserError
from evenhand.project.paths import Paths
from evenhand.project.process import import_from, importing
from evenhand.project.stages.journal import forget_notes, note
from evenhand.settings import Execution
from evenhand.stage_settings import STAGE_SETTINGS


def run_stage(name: str) -> None:
    paths, started = Paths(Path.cwd()), time.perf_counter()
    import_from(paths.root)
    if name == "configure":
        _module(name).run(paths)
        return
    settings = _configured(paths, name)
    # In a queued or temporary experiment the working directory is a copy, and DVC_ROOT is the real project.
    execution = Execution(**_configured(paths, "execution"), home=Path(os.environ.get("DVC_ROOT", paths.root)))
    _module(name).run(STAGE_SETTINGS[name](**settings), paths, execution)
    if name in ("report", "track"):  # the report has told of the stages that ran since the last one
        forget_notes(paths)
    else:
        note(paths, name, seconds=time.perf_counter() - started)


def _module(stage: str) -> ModuleType:
    with importing():
        return import_module(f"evenhand.project.stages.{stage}")


def _configured(paths: Paths, name: str) -> dict[str, Any]:
    file = paths.data("settings") / f"{name}.yaml"
    if not file.is_file():
        raise UserError(f"No settings have been written for a stage {name!r}. Run `dvc repro`.")
    return yaml.safe_load(file.read_text(encoding="utf-8"))["settings"]
