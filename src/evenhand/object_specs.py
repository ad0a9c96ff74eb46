"""Learners and samplers that were given as Python objects, in the words of a settings file."""

from typing import Any


def target_name(target: Any) -> Any:
    if isinstance(target, list | tuple):  # a chain of samplers
        return [step if isinstance(step, dict) else target_name(step) for step in target]
    named = target if hasattr(target, "__qualname__") else type(target)
    return target if isinstance(target, str) else f"{named.__module__}.{named.__qualname__}"


def as_written(value: Any) -> Any:
    """As a file in `conf/` would hold it: an object becomes its class's name and its parameters."""
    if isinstance(value, dict):
        target = as_written(value.get("_target_"))
        written = {key: as_written(item) for key, item in value.items()}
        return target | written | {"_target_": target["_target_"]} if isinstance(target, dict) else written
    if isinstance(value, list | tuple):
        return [as_written(item) for item in value]
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, type):
        return target_name(value)
    if hasattr(value, "get_params"):
        return as_written({"_target_": target_name(value), **value.get_params(deep=False)})
    return value.tolist() if hasattr(value, "tolist") else target_name(value)
