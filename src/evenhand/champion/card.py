"""The files that make a champion's folder an MLflow model which needs no Evenhand installed."""

import hashlib
import json
import platform
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from io import BytesIO
from uuid import uuid4
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import yaml

from evenhand.champion.predictor import Predictor
from evenhand.versions import PACKAGE, installed

CODE_FILES = "evenhand_*.zip"
SHIPPED = ("*.py", *(f"{part}/**/*.py" for part in ("champion", "deciding", "learning", "reading", "scoring", "table")))
# XGBoost's small build has another name, and no wheel for macOS.
XGBOOST_BUILDS = ("xgboost=={}; sys_platform == 'darwin'", "xgboost-cpu=={}; sys_platform != 'darwin'")


def mlflow_files(predictor: Predictor, weights: bytes, libraries: Mapping[str, str]) -> dict[str, bytes]:
    """The content of each file, by name."""
    # A name of its own keeps the code apart from an installed Evenhand, and from every other champion's.
    package = f"evenhand_{hashlib.sha256(weights).hexdigest()[:12]}"
    python, pins = platform.python_version(), _pins(libraries)
    environments = {
        "python_env.yaml": {"python": python, "build_dependencies": ["pip"], "dependencies": ["-r requirements.txt"]},
        "conda.yaml": {"channels": ["conda-forge"], "dependencies": [f"python={python}", "pip", {"pip": pins}]},
    }
    texts = {name: yaml.safe_dump(content) for name, content in environments.items()}
    texts |= {"requirements.txt": "".join(f"{pin}\n" for pin in pins), "MLmodel": _describe(predictor, package)}
    return {name: text.encode() for name, text in texts.items()} | {f"{package}.zip": _code(package)}


def _describe(predictor: Predictor, package: str) -> str:
    """MLflow's documented MLmodel format. Its own writer would cost every save a second of imports."""
    types = {"O": "string", "f": "double", "b": "boolean"}
    answers = predictor.answers(np.zeros((0, len(predictor.champion.classes))))
    outputs = [{"type": types[dtype.kind], "name": name, "required": True} for name, dtype in answers.dtypes.items()]
    flavor = {
        "loader_module": f"{package}.pyfunc",
        "code": f"{package}.zip",
        "env": {"conda": "conda.yaml", "virtualenv": "python_env.yaml"},
        "python_version": platform.python_version(),
    }
    model = {
        "flavors": {"python_function": flavor},
        "mlflow_version": installed("mlflow")["mlflow"],
        "model_uuid": uuid4().hex,
        "utc_time_created": f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S.%f}",
        # Given the inputs, MLflow would match their names by its own stricter rules, and check each cell in Python.
        "signature": {"inputs": None, "outputs": json.dumps(outputs)},
        "metadata": {"champion": predictor.champion.name, "columns": predictor.schema.needed},
    }
    return yaml.safe_dump(model)


def _code(package: str) -> bytes:
    """Evenhand's source as a package of that name. From a zip file, Python writes no bytecode into the folder."""
    content = BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        for file in sorted(file for pattern in SHIPPED for file in PACKAGE.glob(pattern)):
            source = re.sub(r"(?m)^( *from )evenhand\b", rf"\1{package}", file.read_text(encoding="utf-8"))
            archive.writestr(f"{package}/{file.relative_to(PACKAGE).as_posix()}", source)
    return content.getvalue()


def _pins(libraries: Mapping[str, str]) -> list[str]:
    pins = []
    for name, version in {"mlflow-skinny": installed("mlflow")["mlflow"], **libraries}.items():
        patterns = XGBOOST_BUILDS if name == "xgboost-cpu" else (name + "=={}",)
        pins += [pattern.format(version) for pattern in patterns]
    return list(dict.fromkeys(pins))
