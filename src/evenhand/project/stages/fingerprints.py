"""What stages depend on that `dvc.yaml` does not name: libraries, Evenhand, the user's code and their test table."""

import os
from dataclasses import dataclass
from importlib.metadata import packages_distributions
from pathlib import Path

from evenhand.execution.digests import digest_of, files_in, own_code, own_sources
from evenhand.project.location import INSTALLED
from evenhand.project.stages.watching import metadata_of, watch
from evenhand.settings import Settings
from evenhand.stage_settings import STAGE_SETTINGS
from evenhand.versions import MODEL_LIBRARIES, PACKAGE, installed

_LIBRARIES = (*MODEL_LIBRARIES, "scikit-learn-intelex", "pyarrow", "python-calamine", "chardet")


@dataclass(frozen=True)
class Inputs:
    root: Path
    evenhand: list[Path]  # none where the source is in the project, as dvc.yaml then lists it
    test_table: list[Path]
    remedies: dict[str, str]  # the digest or version of each module that one needs
    models: dict[str, str]

    @classmethod
    def of(cls, settings: Settings, root: Path) -> "Inputs":
        outside = (root / "src" / "evenhand").resolve() != PACKAGE
        sources = [file for file in files_in(PACKAGE) if outside and "bundled" not in file.relative_to(PACKAGE).parts]
        test_table = files_in(Path(settings.data.test_path)) if settings.data.test_path else []
        specs = settings.model_dump()
        return cls(root, sources, test_table, own_code(specs["remedy"].values()), own_code(specs["model"].values()))

    def fingerprints(self) -> dict[str, dict[str, str]]:
        """They go with each stage's settings, which makes just the right stages stale."""
        common = installed(*_LIBRARIES) | ({"evenhand": digest_of(self.evenhand)} if self.evenhand else {})
        if os.environ.get("EVENHAND_ONEDAL") == "0":
            common.pop("scikit-learn-intelex", None)
        learners = self.remedies | self.models
        own = {"resample": self.remedies, "train": learners, "champion": learners}
        own["prepare"] = {"test_path": digest_of(self.test_table)} if self.test_table else {}
        return {stage: common | own.get(stage, {}) for stage in STAGE_SETTINGS}

    def watch(self) -> None:
        sources = {module: own_sources(module) for module in self.remedies | self.models}
        others = [
            name for module in sources if not sources[module] for name in packages_distributions().get(module, [])
        ]
        # Another build under the same version may have other files, so an installed one is known by its list of them.
        record = metadata_of("evenhand", "RECORD") if INSTALLED and self.evenhand else None
        own = [*self.test_table, *(file for files in sources.values() for file in files)]
        watch(self.root, own, [record] if record else self.evenhand, ["evenhand", *_LIBRARIES, *others])
