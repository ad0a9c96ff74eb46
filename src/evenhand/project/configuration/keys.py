"""The dotted keys that users write, such as `split.folds`, and what kind of key each is."""

from collections.abc import Collection, Iterator
from typing import Any, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from evenhand.settings import Resources, Settings

GROUPS = ("preset", "engine")  # folders of `conf/` from which one file is chosen
LEARNER_GROUPS = {"model": "models", "remedy": "remedies"}  # those read whole, each with the key that lists its choice
GROUP_OF = {listed: group for group, listed in LEARNER_GROUPS.items()} | {group: group for group in GROUPS}
REMOVE = "~"  # before a key, and kept as part of it


class Written(Resources, Settings):
    """Every key that a user may write."""

    out: str | None = None


def _fields(section: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, FieldInfo]]:
    for name, field in section.model_fields.items():
        if isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel):
            yield from _fields(field.annotation, f"{prefix}{name}.")
        elif name not in LEARNER_GROUPS:
            yield f"{prefix}{name}".replace("engine.name", "engine"), field


DEFAULTS = {key: None if field.is_required() else field.default for key, field in _fields(Written)}
LIST_KEYS = [key for key, field in _fields(Written) if get_origin(field.annotation) is tuple]


def section_of(key: str) -> str:
    return key.partition(".")[0]


def is_learners(key: str) -> bool:
    return section_of(key) in LEARNER_GROUPS


def is_parameter(key: str) -> bool:
    """Such as `model.xgboost.max_depth`."""
    return is_learners(key) and key.count(".") >= 2


def is_hydras(key: str) -> bool:
    return key.startswith(("hydra.", "hydra/"))


def is_removed(key: str, given: Collection[str]) -> bool:
    """By itself or with its section, and not set again."""
    return key not in given and any(f"{REMOVE}{key}.".startswith(f"{removal}.") for removal in given)


def takes_null(key: str) -> bool:
    """For any other key, null means "whatever `conf/` says"."""
    return is_learners(key) or section_of(key) == "data" or key in ("race.max_rows", "plan.seconds", "engine.address")


def dotted(settings: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Flattens sections. A learner's parameter stays whole, even if it is a mapping."""
    for name, value in settings.items():
        key = f"{prefix}{name}"
        if isinstance(value, dict) and not is_parameter(key) and key not in LIST_KEYS:
            yield from dotted(value, f"{key}.")
        else:
            yield key, value
