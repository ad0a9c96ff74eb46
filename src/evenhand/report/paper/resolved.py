"""`reports/settings.yaml`: every setting, with each learner's and sampler's class and all of its parameters."""

from collections.abc import Mapping
from dataclasses import asdict, is_dataclass
from functools import partial
from inspect import isclass, isroutine
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from evenhand.comparison import Comparison
from evenhand.files import write_text
from evenhand.learning.importing import construct
from evenhand.learning.remedies import samplers_of
from evenhand.settings import ModelSpec, RemedySpec


def write_settings(comparison: Comparison, reports: Path) -> None:
    settings, grid = comparison.settings, comparison.grid
    used = {*settings.model, *(cell.model for cell in grid.cells)}  # finals and tuning trials too, unless pruned
    content = settings.model_dump(mode="json", exclude={"model", "remedy"}) | {
        "model": {name: _model(spec, settings.seed) for name, spec in grid.specs.items() if name in used},
        "remedy": {name: _remedy(spec, settings.seed) for name, spec in settings.remedy.items()},
    }
    write_text(reports / "settings.yaml", yaml.safe_dump(content, sort_keys=False, allow_unicode=True))


def _model(spec: ModelSpec, seed: int) -> dict[str, Any]:
    return _written(spec) | _plain(construct(spec.target, spec.parameters, seed))


def _remedy(spec: RemedySpec, seed: int) -> dict[str, Any]:
    samplers = samplers_of(spec, seed)
    return _written(spec) | ({"_samplers_": _plain(samplers)} if samplers else {})


def _written(spec: ModelSpec | RemedySpec) -> dict[str, Any]:
    own = {field.alias or name: getattr(spec, name) for name, field in type(spec).model_fields.items()}
    target = _plain(own.pop("_target_"))
    return (target if isinstance(target, dict) else {"_target_": target}) | _plain(own | spec.parameters)


def _plain(value: Any) -> Any:
    """As a file of `conf/` would hold it."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if value is None or type(value) in (bool, int, float, str):
        return value
    if isinstance(value, Mapping):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, partial):
        return {"_target_": import_path(value.func), "_partial_": True} | _plain(value.keywords)
    if isclass(value) or isroutine(value):
        return import_path(value)
    return {"_target_": import_path(value)} | _plain(_parameters(value))


def _parameters(made: Any) -> dict[str, Any]:
    if hasattr(made, "get_params"):
        return made.get_params(deep=False)
    if is_dataclass(made) and not isclass(made):
        return asdict(made)
    # Any other attribute may be a table, or lead back to the object itself.
    return {name: value for name, value in getattr(made, "__dict__", {}).items() if np.isscalar(value)}


def import_path(made: Any) -> str:
    """Of a class, a function or an object's class, without a library's private modules."""
    named = made if hasattr(made, "__qualname__") else type(made)
    package, *modules = str(getattr(named, "__module__", "")).split(".")
    if package in ("sklearn", "imblearn"):
        modules = [module for module in modules[:1] if module != "base"]
    return ".".join([package, *([] if package in ("xgboost", "lightgbm") else modules), named.__qualname__])
