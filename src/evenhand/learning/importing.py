"""Resolve the `_target_` of a YAML file, and check the keys beside it."""

from collections.abc import Iterable
from functools import cache
from inspect import Parameter, signature
from pkgutil import resolve_name
from typing import Any

from evenhand.errors import UserError, suggest


def resolve(target: str, keys: Iterable[str]) -> Any:
    try:
        factory = resolve_name(target)
    except (ImportError, AttributeError, ValueError) as error:
        raise UserError(f"Cannot import {target!r} ({error}). Correct _target_, or install its package.") from error
    accepted = parameter_names(factory)
    for key in keys:
        if key not in accepted:
            raise UserError(f"{target} has no parameter {key!r}. {suggest(key, accepted, most=40)}")
    return factory


@cache
def parameter_names(factory: Any) -> list[str]:
    """The boosters take any keyword and ignore a misspelt one, so `**kwargs` is followed up the class tree."""
    names: set[str] = set()
    for owner in [owner for owner in getattr(factory, "__mro__", []) if "__init__" in vars(owner)][:-1] or [factory]:
        parameters = signature(owner).parameters.values()
        names |= {parameter.name for parameter in parameters if parameter.kind is not Parameter.VAR_KEYWORD}
        if all(parameter.kind is not Parameter.VAR_KEYWORD for parameter in parameters):
            break
    if factory.__module__.startswith("lightgbm"):
        names.update(*resolve_name("lightgbm.basic:_ConfigAliases")._get_all_param_aliases().values())
    return sorted(names)
