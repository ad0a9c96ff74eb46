"""Hydra's `~key`: the setting goes back to its default, whichever file set it."""

from collections.abc import Collection
from typing import Any

from evenhand.project.configuration.overrides import LISTED_IN, REMOVE
from evenhand.project.configuration.params import dotted

# These have no default of their own, so they go back to what conf/ says.
_FROM_CONF = ("models", "remedies", "preset", "engine.name")


def is_removed(key: str, given: Collection[str]) -> bool:
    """By itself or with its section, and not set again."""
    return key not in given and any(f"{REMOVE}{key}.".startswith(f"{removal}.") for removal in given)


def remove_settings(composed: dict[str, Any], given: Collection[str]) -> None:
    held = [key for key, _ in dotted(composed)]
    for key in [removal.removeprefix(REMOVE) for removal in given if removal.startswith(REMOVE)]:
        group, *rest = key.split(".")
        if group in LISTED_IN and len(rest) == 1:  # a whole model or remedy leaves the grid
            listed = composed[LISTED_IN[group]]
            composed[LISTED_IN[group]] = [
                name for name in ([listed] if isinstance(listed, str) else listed) if [name] != rest
            ]
            held = [other for other in held if not other.startswith(f"{key}.")]  # a vote may still count it
    for key in held:
        if is_removed(key, given) and key not in _FROM_CONF:
            *sections, name = key.split(".")
            holder = composed
            for section in sections:
                holder = holder[section]
            del holder[name]
