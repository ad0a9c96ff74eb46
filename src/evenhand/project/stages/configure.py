"""DVC's first stage: writes each stage's settings, with digests of the inputs that DVC cannot see for itself."""

import sys
from pathlib import Path
from typing import Any

import yaml

from evenhand.errors import UserError
from evenhand.files import write_text
from evenhand.project.configuration.params import editing_params, read_params
from evenhand.project.configuration.request import resolve
from evenhand.project.location import Project
from evenhand.project.paths import Paths
from evenhand.project.process import call
from evenhand.project.stages.fingerprints import Inputs
from evenhand.project.stages.watching import WATCHED
from evenhand.settings import Settings
from evenhand.stage_settings import of_stage


def run(paths: Paths) -> None:
    project = Project(paths.root, exists=True)
    request = resolve(project, {}, command="dvc repro")
    if request.settings.data.path != read_params(project.params).get("data.path"):
        raise UserError("DVC watches data.path exactly as params.yaml spells it. Write it there in full, with no `~`.")
    if request.execution.out != project.root:
        request.notes.append("out has no effect under DVC, which writes to reports/ and models/.")
    pipeline = (paths.root / "dvc.yaml").read_text(encoding="utf-8")
    for line in [*request.notes, *_complete_params(project, yaml.safe_load(pipeline)["stages"])]:
        print(f"Note: {line}")
    inputs = Inputs.of(request.settings, paths.root)
    for stage, digests in inputs.fingerprints().items():
        _write(paths, stage, settings=of_stage(request.settings, stage).model_dump(), fingerprints=digests)
    execution = request.execution.model_copy(update={"out": Path()})
    _write(paths, "execution", settings=execution.model_dump(mode="json", exclude={"home"}))
    if WATCHED in pipeline:  # that of 0.1.0 always runs this stage instead
        inputs.watch()
    if request.settings.data.test_path and inputs.test_table:
        _commit_to_dvc(Path(request.settings.data.test_path))


def _complete_params(project: Project, stages: dict[str, Any]) -> list[str]:
    """DVC stops if a key that a stage names is absent, where to Evenhand an absent key is the same as a null one."""
    named = dict.fromkeys(key for stage in stages.values() for key in stage.get("params", []) if isinstance(key, str))
    held = yaml.load(project.params.read_bytes(), yaml.BaseLoader)
    if not (absent := [key for key in named if key not in held and key in Settings.model_fields]):
        return []
    with editing_params(project.params) as params:
        params.update(dict.fromkeys(absent))
    return [f"dvc.yaml watches {', '.join(absent)}, so params.yaml now lists each as null, which changes nothing."]


def _commit_to_dvc(table: Path) -> None:
    """DVC renews the `.dvc` file of a stage's dependency, but an optional table cannot be one."""
    for pointer in (Path(f"{place}.dvc") for place in (table, *table.parents) if place.name):
        if pointer.is_file():
            call([sys.executable, "-m", "dvc", "commit", "--force", "--quiet", "--", str(pointer)], Path.cwd())


def _write(paths: Paths, name: str, **content: object) -> None:
    """YAML, since a learner's parameter may be infinite or have numbers as keys, and JSON holds neither."""
    write_text(paths.data("settings") / f"{name}.yaml", yaml.safe_dump(content, sort_keys=False, allow_unicode=True))
