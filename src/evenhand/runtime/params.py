"""Reads `params.yaml`. OmegaConf would read it as YAML 1.1, where the label `no` is False and `010` is 8."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from evenhand.errors import UserError
from evenhand.runtime.overrides import LEARNER_GROUPS


def read_params(path: Path) -> dict[str, Any]:
    """Each setting under its dotted key. A null one is left to `conf/`, unless it is a learner's parameter."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            typed = YAML(typ="safe").load(file) or {}
        written = YAML(typ="base").load(path.read_text(encoding="utf-8-sig")) or {}
    except (YAMLError, UnicodeDecodeError) as error:
        raise UserError(f"Cannot read {path.name}, which must be YAML in UTF-8: {error}") from None
    if not isinstance(typed, dict):
        raise UserError(f"{path.name} must hold `key: value` lines.")
    settings = {
        str(key): value if _of_learner(str(key)) else _as_written(value, written.get(str(key)))
        for key, value in typed.items()
    }
    return {key: value for key, value in dotted(settings) if value is not None or (_of_learner(key) and "." in key)}


def dotted(settings: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Flattens sections to keys such as `split.folds`. A learner's parameter stays whole, even if it is a mapping."""
    for name, value in settings.items():
        key = f"{prefix}{name}"
        if isinstance(value, dict) and not (_of_learner(key) and key.count(".") >= 2):
            yield from dotted(value, f"{key}.")
        else:
            yield key, value


def _of_learner(key: str) -> bool:
    return key.split(".")[0] in LEARNER_GROUPS


def _as_written(typed: Any, written: Any) -> Any:
    if isinstance(typed, dict):
        return {key: _as_written(value, written.get(key, value)) for key, value in typed.items()}
    if isinstance(typed, list):
        return [_as_written(*pair) for pair in zip(typed, written, strict=True)]
    return None if typed is None else written
