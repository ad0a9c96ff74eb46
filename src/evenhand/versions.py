"""The versions of what is installed, found without importing it."""

import platform
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent

# What a saved champion may be made of.
MODEL_LIBRARIES = (
    "numpy",
    "scipy",
    "pandas",
    "scikit-learn",
    "imbalanced-learn",
    "xgboost",
    "xgboost-cpu",
    "lightgbm",
    "skops",
)
OTHER_LIBRARIES = ("scikit-learn-intelex", "hydra-core", "dvc", "mlflow")


def installed(*names: str) -> dict[str, str]:
    """The version of each named distribution that is present."""
    return {name: found for name in names if (found := _version(name))}


def all_versions() -> dict[str, str]:
    return {"python": platform.python_version(), **installed("evenhand", *MODEL_LIBRARIES, *OTHER_LIBRARIES)}


def platform_name() -> str:
    return f"{platform.system()} {platform.machine()}"


@cache
def _version(name: str) -> str | None:
    try:
        return version(name)
    except PackageNotFoundError:
        return None
