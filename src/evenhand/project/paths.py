"""Where a run leaves its files."""

from dataclasses import dataclass
from pathlib import Path

REPORTS = (
    "report.html",
    "report.md",
    "leaderboard.csv",
    "per_class.csv",
    "segments.csv",
    "predictions.parquet",
    "scores.parquet",
    "metrics.json",
    "data.json",
    "run.json",
    "settings.yaml",
)


@dataclass(frozen=True)
class Paths:
    root: Path

    def data(self, name: str) -> Path:
        """What DVC's stages hand on to each other. Projects name these paths in their `dvc.yaml`."""
        return self.root / "data" / name

    @property
    def reports(self) -> Path:
        return self.root / "reports"

    @property
    def champion(self) -> Path:
        return self.root / "models" / "champion"
