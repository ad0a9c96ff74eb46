"""The typed values that one stage leaves for later ones. They are private to one version of Evenhand."""

import pickle
from typing import Any

from evenhand.files import replacing
from evenhand.project.paths import Paths


def save(paths: Paths, name: str, value: Any) -> None:
    with replacing(paths.data(name) / "value.pickle") as draft, draft.open("wb") as file:
        pickler = pickle.Pickler(file, protocol=5)
        pickler.fast = True  # no references between parts, so equal values give equal bytes and DVC sees no change
        pickler.dump(value)


def load(paths: Paths, name: str) -> Any:
    with (paths.data(name) / "value.pickle").open("rb") as file:
        return pickle.load(file)
