"""MLflow finds this module by the name that a champion's `MLmodel` file gives."""

import os
import sys
from pathlib import Path

from evenhand.champion.predictor import Predictor
from evenhand.champion.store import TRUST_VARIABLE, load_champion


def _load_pyfunc(path: str) -> Predictor:
    trust = os.environ.get(TRUST_VARIABLE, "").replace(",", " ").split()
    if trust and str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    return load_champion(Path(path), trust)
