"""Digests of what results depend on besides the settings. Nothing is imported to find them."""

import ast
import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.metadata import packages_distributions
from importlib.util import find_spec
from pathlib import Path
from sys import stdlib_module_names
from typing import Any

from evenhand.runtime.project import PACKAGE
from evenhand.runtime.versions import MODEL_LIBRARIES, installed
from evenhand.settings import STAGE_SETTINGS, Section, Settings

_LIBRARIES = (*MODEL_LIBRARIES, "scikit-learn-intelex", "optuna", "pyarrow", "python-calamine", "chardet")
_COVERED = {"evenhand", "sklearn", "imblearn", "xgboost", "lightgbm", "numpy", "scipy", "pandas", *stdlib_module_names}


def fingerprints(settings: Settings, root: Path) -> dict[str, dict[str, str]]:
    """For each stage, what DVC cannot watch for itself in the project at `root`."""
    common = installed(*_LIBRARIES)
    if os.environ.get("EVENHAND_ONEDAL") == "0":
        common.pop("scikit-learn-intelex", None)
    if (root / "src" / "evenhand").resolve() != PACKAGE:  # otherwise dvc.yaml lists each stage's source files
        sources = [file for file in _files_in(PACKAGE) if "bundled" not in file.relative_to(PACKAGE).parts]
        common["evenhand"] = _digest(sources)
    stages = {stage: dict(common) for stage in STAGE_SETTINGS}
    if settings.data.test_path and Path(settings.data.test_path).is_file():
        stages["prepare"]["test_path"] = _digest([Path(settings.data.test_path)])
    remedies, models = own_code(settings.remedy.values()), own_code(settings.model.values())
    stages["resample"] |= remedies
    for stage in ("train", "champion"):
        stages[stage] |= remedies | models
    return stages


def own_code(specs: Iterable[Section]) -> dict[str, str]:
    """For each module that a `_target_` names or that such a module imports: its version, or its source's digest."""
    found: dict[str, str] = {}
    waiting = [target for spec in specs for target in _targets(spec.model_dump())]
    while waiting:
        name = waiting.pop().replace(":", ".").partition(".")[0]
        if name in _COVERED or name in found or not name.isidentifier() or not (module := find_spec(name)):
            continue
        places = [Path(place) for place in module.submodule_search_locations or [module.origin or name]]
        if {"site-packages", "dist-packages"} & set(places[0].parts):
            found[name] = " ".join(installed(*packages_distributions().get(name, [name])).values())
            continue
        sources = [file for place in places for file in _files_in(place) if file.suffix == ".py"]
        found[name] = _digest(sources)
        waiting.extend(imported for source in sources for imported in _imports(source))
    return dict(sorted(found.items()))


def _targets(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from [str(value["_target_"])] if "_target_" in value else []
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from _targets(item)


def _imports(source: Path) -> Iterator[str]:
    with suppress(SyntaxError, ValueError):  # the stage that imports the file will say what is wrong with it
        for node in ast.walk(ast.parse(source.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module


def _files_in(place: Path) -> list[Path]:
    files = [place] if place.is_file() else place.rglob("[!.]*")
    return sorted((file for file in files if file.is_file() and file.suffix != ".pyc"), key=Path.as_posix)


def _digest(files: Iterable[Path]) -> str:
    whole = hashlib.sha256()
    for file in files:
        with file.open("rb") as stream:
            whole.update(hashlib.file_digest(stream, "sha256").digest())
    return whole.hexdigest()[:16]
