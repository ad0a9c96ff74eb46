"""Runs one stage, in the same way under DVC and under `evenhand run`."""

import os
import time
from importlib import import_module
from pathlib import Path

import yaml

from evenhand.errors import UserError
from evenhand.runtime.paths import Paths
from evenhand.runtime.process import import_from
from evenhand.runtime.stage_files.journal import note
from evenhand.settings import STAGE_SETTINGS, Execution, Section


def run_stage(name: str, settings: Section, paths: Paths, execution: Execution) -> None:
    started = time.perf_counter()
    import_module(f"evenhand.stages.{name}").run(settings, paths, execution)
    note(paths, name, seconds=time.perf_counter() - started)


def run_for_dvc(name: str) -> None:
    """In a queued or temporary experiment the working directory is a copy, and DVC_ROOT is the real project."""
    paths = Paths(root=Path.cwd(), home=Path(os.environ.get("DVC_ROOT", Path.cwd())))
    import_from(paths.root)
    if name == "configure":
        import_module("evenhand.stages.configure").run(paths)
        return
    if name == "track":
        import_module("evenhand.runtime.tracking.recorder").warm_up(paths.home)
    settings, execution = _configured(paths, name), _configured(paths, "execution")
    run_stage(name, STAGE_SETTINGS[name].model_validate(settings), paths, Execution.model_validate(execution))


def _configured(paths: Paths, name: str) -> object:
    file = paths.settings / f"{name}.yaml"
    if not file.is_file():
        raise UserError(f"No settings have been written for a stage {name!r}. Run `dvc repro`.")
    return yaml.safe_load(file.read_text(encoding="utf-8"))["settings"]
