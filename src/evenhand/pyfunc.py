"""MLflow finds this module by the name that a champion's `MLmodel` file gives."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import pandas as pd
from mlflow.exceptions import MlflowException

from evenhand.champion.predictor import Predictor
from evenhand.champion.store import TRUST_VARIABLE, load_champion
from evenhand.errors import UserError

# The server calls from many threads. Learners are silenced through the warning filters, which all threads share.
_ONE_AT_A_TIME = Lock()


class Refusal(MlflowException, ValueError):
    """MLflow's server passes on the message of its own kind of error only."""


@dataclass(frozen=True)
class Served:
    predictor: Predictor

    def predict(self, rows: Any) -> pd.DataFrame:
        try:
            with _ONE_AT_A_TIME:
                return self.predictor.predict(_as_table(rows))
        except UserError as error:
            raise Refusal.invalid_parameter_value(str(error)) from error


def _as_table(rows: Any) -> Any:
    """MLflow also hands over one record, a list of records, or a dict of columns."""
    if not isinstance(rows, dict | list):
        return rows
    plain = _unwrapped(rows)
    is_record = isinstance(plain, dict) and not any(np.ndim(value) for value in plain.values())
    return pd.DataFrame([plain] if is_record else plain)


def _unwrapped(value: Any) -> Any:
    """The server wraps each cell of `inputs` and `instances` in an array."""
    if isinstance(value, dict):
        return {name: _unwrapped(item) for name, item in value.items()}
    if isinstance(value, np.ndarray) and value.dtype.kind != "M":
        value = value.tolist()
    return [_unwrapped(item) for item in value] if isinstance(value, list) else value


def _load_pyfunc(path: str) -> Served:
    trust = os.environ.get(TRUST_VARIABLE, "").replace(",", " ").split()
    if trust and str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    return Served(load_champion(Path(path), trust))
