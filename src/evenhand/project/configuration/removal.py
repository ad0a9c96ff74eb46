"""Hydra's `~key`: the setting goes back to its default, whichever file set it."""

from collections.abc import Collection
from functools import reduce
from operator import getitem
from typing import Any

from evenhand.project.configuration.overrides import LISTED_IN, REMOVE
from evenhand.project.configuration.params import dotted

# These have no default of their own, so they go back to what conf/ says.
_FROM_CONF = ("models", "remedies", "preset", "engine.name")


def is_removed(key: str, given: Collection[str]) -> bool:
    """By itself or with its section, and not set again."""
    return key not in given and any(f"{REMOVE}{key}.".startswith(f"{removal}.") for removal in given)


def remove_settings(composed: dict[str, Any], given: Collection[str]) -> None:
    """A whole model or remedy only leaves the grid, since a vote may still count it."""
    whole = set()
    for group, key in LISTED_IN.items():
        if gone := {name for name in composed[group] if f"{REMOVE}{group}.{name}" in given}:
            listed = [composed[key]] if isinstance(composed[key], str) else composed[key]
            composed[key] = [name for name in listed if name not in gone]
            whole |= {f"{REMOVE}{group}.{name}" for name in gone}
    for key, _ in list(dotted(composed)):
        if is_removed(key, set(given) - whole) and key not in _FROM_CONF:
            *sections, name = key.split(".")
            del reduce(getitem, sections, composed)[name]
