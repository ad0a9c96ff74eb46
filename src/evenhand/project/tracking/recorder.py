"""Records a comparison in MLflow, which is imported only then."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

EXPERIMENT = "evenhand"
QUIET_ENVIRONMENT = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_LOGGING_LEVEL": "ERROR",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
}


@dataclass(frozen=True)
class RunRecord:
    name: str
    tags: dict[str, str]
    params: dict[str, str] = field(default_factory=dict)
    metrics: dict[str, float] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)  # small artifacts, by file name
    status: str = "FINISHED"


@dataclass(frozen=True)
class ComparisonRecord:
    identity: str  # equal for the same settings, data and results, which are recorded once
    parent: RunRecord
    cells: list[RunRecord]
    data_name: str
    data_digest: str
    data_path: str
    sweep: str | None
    reports: list[Path]
    champion: Path
    moves_alias: bool


class TrackingError(Exception):
    """MLflow did not record the comparison."""


def record(home: Path, comparison: ComparisonRecord) -> None:
    """Takes up where any earlier attempt stopped."""
    server = os.environ.get("MLFLOW_TRACKING_URI") or None
    experiment = os.environ.get("MLFLOW_EXPERIMENT_NAME") or EXPERIMENT
    os.environ.update(QUIET_ENVIRONMENT)
    try:
        from evenhand.project.tracking.client import log_comparison  # MLflow reads the environment on import

        log_comparison(home.resolve(), comparison, server, experiment)
    except Exception as error:  # the store, the disk or the network: the run reports it and goes on
        without_passwords = re.sub(r"://[^/\s]*@", "://", (str(error) or repr(error)).splitlines()[0])
        raise TrackingError(without_passwords) from error
