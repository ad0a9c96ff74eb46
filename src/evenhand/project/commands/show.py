"""`evenhand run --cfg job`: the settings that a run would have, in place of the run."""

from typing import Any

import yaml

from evenhand.errors import UserError, suggest
from evenhand.project.configuration.composition import hydra_settings
from evenhand.project.configuration.keys import is_hydras
from evenhand.project.configuration.request import read_arguments, resolve
from evenhand.project.location import Project
from evenhand.settings import Resources


def show(project: Project, arguments: list[str], part: str, package: str | None) -> None:
    given = read_arguments(arguments, project)
    hydra = {key: given.pop(key) for key in list(given) if is_hydras(key)}
    shown: Any = {} if part == "job" else {"hydra": hydra_settings(project, hydra)}
    if part != "hydra":
        request = resolve(project, given, "evenhand run", table_if_none="???")
        shown |= request.settings.model_dump()
        shown |= request.execution.model_dump(mode="json", include={*Resources.model_fields, "out"})
        print("".join(f"# Note: {note}\n" for note in request.notes), end="")
    if package and package != "_global_":
        shown = _part(shown, package)
    print(yaml.safe_dump(shown, sort_keys=False, allow_unicode=True).removesuffix("...\n"), end="")


def _part(shown: Any, package: str) -> Any:
    for name in package.split("."):
        parts = shown if isinstance(shown, dict) else {}
        if name not in parts:
            raise UserError(f"There is no package {package!r}. {suggest(name, parts)}")
        shown = parts[name]
    return shown
