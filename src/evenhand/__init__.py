"""Compare classifiers and remedies for class imbalance on your own table, and get a model with an honest score."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from evenhand.guest import leaving_no_trace

if TYPE_CHECKING:
    from evenhand.api import Result, compare
    from evenhand.estimator import EvenhandClassifier, load

__all__ = ["EvenhandClassifier", "Result", "compare", "load"]

_HOMES = {"compare": "api", "Result": "api", "EvenhandClassifier": "estimator", "load": "estimator"}


def __getattr__(name: str) -> Any:
    """Each name is imported on first use, as scikit-learn takes a second to load."""
    if name not in _HOMES:
        raise AttributeError(f"module 'evenhand' has no attribute {name!r}")
    with leaving_no_trace():
        return getattr(import_module(f"evenhand.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
