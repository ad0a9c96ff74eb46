"""The files that make a champion's folder an MLflow model.

MLflow's format is documented and small. Writing it here spares the champion stage a second of imports.
"""

import json
import platform
from collections.abc import Sequence

import yaml

from evenhand.versions import MODEL_LIBRARIES, installed

TRUST_VARIABLE = "EVENHAND_TRUST"
REQUIREMENTS_HEADER = """\
# This model also needs Evenhand {version}. Install it from your own checkout or wheel.
# It is not on PyPI, so it is not listed: a package of that name there would be someone else's.
"""
# XGBoost's small build has another name, and no wheel for macOS.
XGBOOST_BUILDS = ("xgboost=={}; sys_platform == 'darwin'", "xgboost-cpu=={}; sys_platform != 'darwin'")


def output_columns(classes: Sequence[str]) -> list[str]:
    return ["prediction", *(f"p_{label}" for label in classes)]


def mlflow_files(name: str, columns: Sequence[str], classes: Sequence[str]) -> dict[str, str]:
    """The text of each file, by name."""
    python = platform.python_version()
    flavor = {
        "loader_module": "evenhand.pyfunc",
        "python_version": python,
        "env": {"conda": "conda.yaml", "virtualenv": "python_env.yaml"},
    }
    prediction, *probabilities = output_columns(classes)
    signature = {
        # With a stricter type MLflow would refuse whole numbers for a double, and numbers for a category.
        "inputs": json.dumps(_columns(columns, "any")),
        "outputs": json.dumps(_columns([prediction], "string") + _columns(probabilities, "double")),
    }
    pins = _pins()
    documents = {
        "python_env.yaml": {"python": python, "build_dependencies": ["pip"], "dependencies": ["-r requirements.txt"]},
        "conda.yaml": {"channels": ["conda-forge"], "dependencies": [f"python={python}", "pip", {"pip": pins}]},
        "MLmodel": {"flavors": {"python_function": flavor}, "signature": signature, "metadata": {"champion": name}},
    }
    header = REQUIREMENTS_HEADER.format(version=installed("evenhand").get("evenhand", ""))
    requirements = header + "".join(f"{pin}\n" for pin in pins)
    return {"requirements.txt": requirements} | {file: yaml.safe_dump(content) for file, content in documents.items()}


def _columns(names: Sequence[str], kind: str) -> list[dict[str, object]]:
    return [{"type": kind, "name": name, "required": True} for name in names]


def _pins() -> list[str]:
    pins = []
    for name, version in installed("mlflow", *MODEL_LIBRARIES).items():
        patterns = XGBOOST_BUILDS if name.startswith("xgboost") else (name + "=={}",)
        pins += [pattern.format(version) for pattern in patterns]
    return list(dict.fromkeys(pins))
