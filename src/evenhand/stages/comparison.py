"""`evenhand run`: every stage in one process."""

from importlib import import_module
from pathlib import Path

from evenhand.report import vega
from evenhand.runtime.configuration.request import Request
from evenhand.runtime.output_folder import OutputFolder
from evenhand.runtime.paths import Paths
from evenhand.runtime.process import import_from
from evenhand.runtime.project import Project
from evenhand.runtime.tracking import recorder
from evenhand.settings import STAGE_SETTINGS
from evenhand.stages.runner import run_stage


def compare(request: Request, project: Project) -> None:
    settings, execution = request.settings, request.execution
    for line in request.notes:
        print(f"Note: {line}")
    import_from(project.root, Path.cwd())
    out = OutputFolder(execution.out, is_project=project.exists and execution.out.resolve() == project.root)
    out.check_free()
    recorder.warm_up(project.root)
    vega.warm_up(project.root)
    with out.scratch() as root:
        paths = Paths(root=root, home=project.root)
        for name in STAGE_SETTINGS:
            if name == "report":  # MLflow logs the cells, in its own process, while the report is drawn
                import_module("evenhand.stages.track").begin(settings, paths, execution)
            if name == "track":  # a fault in tracking must not cost the results
                out.publish(root)
            run_stage(name, settings.of_stage(name), paths, execution)
