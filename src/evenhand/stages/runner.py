"""Runs one stage, in the same way under DVC and under `evenhand run`."""

import time
from importlib import import_module

from evenhand.runtime.journal import note
from evenhand.runtime.paths import Paths
from evenhand.settings import Execution, Section


def run_stage(name: str, settings: Section, paths: Paths, execution: Execution) -> None:
    started = time.perf_counter()
    import_module(f"evenhand.stages.{name}").run(settings, paths, execution)
    note(paths, name, seconds=round(time.perf_counter() - started, 2))
