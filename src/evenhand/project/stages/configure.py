"""DVC's first stage: writes each stage's settings, with digests of the inputs that DVC cannot see for itself."""

import shutil
from pathlib import Path

import yaml

from evenhand.errors import UserError
from evenhand.files import write_text
from evenhand.project.configuration.params import read_params
from evenhand.project.configuration.request import resolve
from evenhand.project.location import Project
from evenhand.project.paths import Paths
from evenhand.project.stages.fingerprints import fingerprints


def run(paths: Paths) -> None:
    project = Project(paths.root, exists=True)
    request = resolve(project, {}, command="dvc repro")
    if request.settings.data.path != read_params(project.params).get("data.path"):
        raise UserError("DVC watches data.path exactly as params.yaml spells it. Write it there in full, with no `~`.")
    if request.execution.out != project.root:
        request.notes.append("out has no effect under DVC, which writes to reports/ and models/.")
    for line in request.notes:
        print(f"Note: {line}")
    shutil.rmtree(paths.data("journal"), ignore_errors=True)
    for stage, digests in fingerprints(request.settings, paths.root).items():
        _write(paths, stage, settings=request.settings.of_stage(stage).model_dump(), fingerprints=digests)
    execution = request.execution.model_copy(update={"out": Path()})
    _write(paths, "execution", settings=execution.model_dump(mode="json", exclude={"home"}))


def _write(paths: Paths, name: str, **content: object) -> None:
    """YAML, since a learner's parameter may be infinite or have numbers as keys, and JSON holds neither."""
    write_text(paths.data("settings") / f"{name}.yaml", yaml.safe_dump(content, sort_keys=False, allow_unicode=True))
