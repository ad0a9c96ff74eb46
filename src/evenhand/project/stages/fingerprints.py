"""Digests of what each stage depends on that DVC cannot watch for itself."""

import os
from operator import itemgetter
from pathlib import Path

from evenhand.execution.digests import digest_of, files_in, own_code
from evenhand.settings import STAGE_SETTINGS, Settings
from evenhand.versions import MODEL_LIBRARIES, PACKAGE, installed

_LIBRARIES = (*MODEL_LIBRARIES, "scikit-learn-intelex", "pyarrow", "python-calamine", "chardet")


def fingerprints(settings: Settings, root: Path) -> dict[str, dict[str, str]]:
    """For each stage, what DVC cannot watch for itself in the project at `root`."""
    common = installed(*_LIBRARIES)
    if os.environ.get("EVENHAND_ONEDAL") == "0":
        common.pop("scikit-learn-intelex", None)
    if (root / "src" / "evenhand").resolve() != PACKAGE:  # otherwise dvc.yaml lists each stage's source files
        sources = [file for file in files_in(PACKAGE) if "bundled" not in file.relative_to(PACKAGE).parts]
        common["evenhand"] = digest_of(sources)
    stages = {stage: dict(common) for stage in STAGE_SETTINGS}
    if settings.data.test_path and Path(settings.data.test_path).is_file():
        stages["prepare"]["test_path"] = digest_of([Path(settings.data.test_path)])
    remedies, models = (own_code(specs.values()) for specs in itemgetter("remedy", "model")(settings.model_dump()))
    stages["resample"] |= remedies
    for stage in ("train", "champion"):
        stages[stage] |= remedies | models
    return stages
