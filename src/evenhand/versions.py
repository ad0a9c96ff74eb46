"""The versions of what is installed, found without importing it."""

import platform
import sys
from collections.abc import Iterable
from functools import cache
from importlib.metadata import PackageNotFoundError, distribution, packages_distributions, version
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
PREDICTING_LIBRARIES = ("numpy", "scipy", "pandas", "pyarrow", "pydantic", "pyyaml", "scikit-learn", "skops")
EMBEDDING_LIBRARIES = ("onnxruntime", "tokenizers", "huggingface-hub")
# Known already, which spares a search through every installed file.
DISTRIBUTIONS = {
    "evenhand": [],
    "imblearn": ["imbalanced-learn"],
    "lightgbm": ["lightgbm"],
    "sklearn": ["scikit-learn"],
    "xgboost": ["xgboost", "xgboost-cpu"],
}


def installed(*names: str) -> dict[str, str]:
    """The version of each named distribution that is present."""
    return {name: found for name in names if (found := _version(name))}


def needed_for(packages: Iterable[str]) -> dict[str, str]:
    """The versions of what a champion needs to predict, given the top-level packages that its parts come from."""
    used = sorted(set(packages) - sys.stdlib_module_names)
    homes = DISTRIBUTIONS if DISTRIBUTIONS.keys() >= set(used) else {**packages_distributions(), **DISTRIBUTIONS}
    learners = installed(*(name for package in used for name in homes.get(package, ())))
    # What was installed from a folder or an address is left out: under its name, PyPI would serve someone else's code.
    from_index = [name for name in learners if name in MODEL_LIBRARIES or not _has_own_address(name)]
    if {"xgboost", "xgboost-cpu"} <= set(from_index):  # they own the same files, so nobody may be sent both
        from_index.remove("xgboost-cpu")
    return installed(*PREDICTING_LIBRARIES, *from_index)


def _has_own_address(name: str) -> bool:
    return distribution(name).read_text("direct_url.json") is not None


def by_module(versions: dict[str, str]) -> dict[str, str]:
    """XGBoost's two builds under one name."""
    return {name.removesuffix("-cpu"): found for name, found in versions.items()}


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
