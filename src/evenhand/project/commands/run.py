"""`evenhand run`: the whole comparison in one process."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from evenhand.project.configuration.request import Request
from evenhand.project.location import Project
from evenhand.project.output_folder import OutputFolder
from evenhand.project.paths import Paths
from evenhand.project.process import import_from, importing
from evenhand.project.tracking.recorder import Recorder
from evenhand.report.vega import Renderer

if TYPE_CHECKING:
    from evenhand.comparison import Comparison


def run(request: Request, project: Project) -> "Comparison":
    execution = request.execution
    for line in request.notes:
        print(f"Note: {line}")
    import_from(project.root, Path.cwd())
    out = OutputFolder.at(execution.out, project)
    out.check_free()
    with (
        out.scratch() as root,  # made first, so that a folder that cannot be written stops the run before any work
        closing(Recorder(execution.home, execution.jobs)) as recorder,
        Renderer(execution.home if execution.cache_gb else None) as renderer,
    ):
        with importing():  # seconds of one core, in which the recorder and the renderer get ready on the others
            from evenhand.comparison import run_comparison
            from evenhand.project.publishing import track_and_conclude, write_outputs

        comparison, predictor = run_comparison(request.settings, execution)

        def save() -> None:
            write_outputs(comparison, predictor, Paths(root), execution, renderer)
            out.publish(root)

        track_and_conclude(comparison, Paths(root), execution, recorder, save)
    return comparison
