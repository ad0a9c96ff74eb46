"""Where the stages leave their files."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Paths:
    root: Path  # stage outputs go under here
    home: Path  # the fit cache and the MLflow store, shared by runs with different roots

    @property
    def settings(self) -> Path:
        return self.root / "data" / "settings"

    @property
    def prepared(self) -> Path:
        return self.root / "data" / "prepared"

    @property
    def split(self) -> Path:
        return self.root / "data" / "split"

    @property
    def resampled(self) -> Path:
        return self.root / "data" / "resampled"

    @property
    def scores(self) -> Path:
        return self.root / "data" / "scores"

    @property
    def training(self) -> Path:
        """Fit times and learners' inner details, kept apart from `scores` because times vary between runs."""
        return self.root / "data" / "training.json"

    @property
    def evaluation(self) -> Path:
        return self.root / "data" / "evaluation"

    @property
    def verdict(self) -> Path:
        return self.root / "data" / "verdict"

    @property
    def journal(self) -> Path:
        """What the stages of the run in progress note for `run.json`. DVC does not know this folder."""
        return self.root / "data" / "journal"

    @property
    def reports(self) -> Path:
        return self.root / "reports"

    @property
    def champion(self) -> Path:
        return self.root / "models" / "champion"

    @property
    def cache(self) -> Path:
        return self.home / ".evenhand" / "fits"
