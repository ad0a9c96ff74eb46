"""The files that make a champion's folder an MLflow model which needs no Evenhand installed."""

import hashlib
import os
import platform
import re
from collections.abc import Mapping
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd
import yaml

from evenhand.champion.predictor import Predictor
from evenhand.guest import leaving_no_trace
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
    with leaving_no_trace():
        os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
        from mlflow.models import Model, ModelSignature
        from mlflow.pyfunc import add_to_model
        from mlflow.types import ColSpec, Schema

    types = {"O": "string", "f": "double", "b": "boolean"}
    answers = predictor.predict(pd.DataFrame(columns=predictor.schema.needed))
    outputs = Schema([ColSpec(types[dtype.kind], name) for name, dtype in answers.dtypes.items()])
    # Given the inputs, MLflow would match their names by its own stricter rules, and check each cell in Python.
    metadata = {"champion": predictor.champion.name, "columns": predictor.schema.needed}
    model = Model(signature=ModelSignature(outputs=outputs), metadata=metadata)
    add_to_model(
        model, f"{package}.pyfunc", code=f"{package}.zip", conda_env="conda.yaml", python_env="python_env.yaml"
    )
    return model.to_yaml()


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
        patterns = XGBOOST_BUILDS if name.startswith("xgboost") else (name + "=={}",)
        pins += [pattern.format(version) for pattern in patterns]
    return list(dict.fromkeys(pins))
