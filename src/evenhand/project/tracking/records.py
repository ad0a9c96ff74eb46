"""What MLflow is to hold of a comparison."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from evenhand.project.likeness import mostly_the_same
from evenhand.settings import RegistrySettings

POOL_VARIABLE = "MLFLOW_SQLALCHEMYSTORE_POOLCLASS"
IDENTITY_TAG = "evenhand.identity"


@dataclass(frozen=True)
class RunRecord:
    name: str
    tags: dict[str, str]
    params: dict[str, str] = field(default_factory=dict)
    metrics: dict[str, float] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)  # small artifacts, by file name
    status: str = "FINISHED"


@dataclass(frozen=True)
class Problem:
    """What a model is asked. Next month's table has other rows, and may have gained a column or a rare class."""

    target: str
    classes: list[str]
    columns: list[str]

    @classmethod
    def of(cls, about_data: dict[str, Any]) -> "Problem":
        return cls(about_data["target"], list(about_data["classes"]), list(about_data["columns"]))

    def is_like(self, other: "Problem") -> bool:
        alike = mostly_the_same(self.classes, other.classes) and mostly_the_same(self.columns, other.columns)
        return alike and self.target == other.target


@dataclass(frozen=True)
class ComparisonRecord:
    identity: str  # equal for the same settings, data and results, which are recorded once
    parent: RunRecord
    cells: list[RunRecord]
    data_name: str
    data_digest: str
    data_path: str
    problem: Problem
    metric: str
    beats_chance: bool
    sweep: str | None
    is_trial: bool  # one of many, as against the workspace's own run
    registry: RegistrySettings
    reports: list[Path]
    champion: Path
