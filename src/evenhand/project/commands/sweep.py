"""`evenhand run -m`: a comparison for each combination of values, then one summary."""

import io
import math
import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path
from typing import Any

import psutil

from evenhand.errors import UserError
from evenhand.execution.engines import worker_count
from evenhand.execution.workers import follow_parent
from evenhand.files import write_text
from evenhand.project.commands.run import run
from evenhand.project.configuration.composition import Launched, launch
from evenhand.project.configuration.keys import REMOVE
from evenhand.project.configuration.overrides import as_text
from evenhand.project.configuration.request import Request, layer, request_from
from evenhand.project.configuration.sweep_request import SweepRequest, read_sweep
from evenhand.project.location import Project
from evenhand.project.output_folder import OutputFolder
from evenhand.project.publishing import warn_unrecorded
from evenhand.project.tracking.recorder import TrackingError, record_summary
from evenhand.scoring.metrics import direction
from evenhand.settings import Goal, SweepJob

LONGEST_NAME = 120
BEST_FOUND = "optimization_results.yaml"  # by Hydra's optimising sweepers


def sweep(project: Project, arguments: list[str]) -> None:
    asked = read_sweep(project, arguments)
    choices = layer(project, asked.given)
    folder = os.path.relpath(project.root / "multirun" / f"{time.strftime('%Y-%m-%d_%H-%M-%S')}_{secrets.token_hex(2)}")
    out = OutputFolder(Path(choices.pop("out", [folder])[0]))
    out.check_free()
    name = f"Sweep of {asked.title[:LONGEST_NAME]} ({time.strftime('%Y-%m-%d %H:%M:%S')})"
    with out.scratch() as root:
        plan = _Plan(project, asked, name, out.path, root / "jobs", os.getpid())
        launch(project, choices | asked.hydra, plan.run, root / "hydra")
        jobs = plan.outcomes()
        failures = "\n".join(f"  {_label(job.varied, job.folder.name)}: {job.error}" for job in jobs if job.error)
        if all(job.error for job in jobs):
            raise UserError(f"Every job of the sweep failed.\n{failures}")
        from evenhand.report.sweep import write_summary

        lines = write_summary(jobs, root / "reports")
        for best in (root / "hydra").glob(BEST_FOUND):
            shutil.copyfile(best, root / "reports" / BEST_FOUND)
        out.publish(root)
        try:
            record_summary(project.root, name, root / "reports")
        except TrackingError as error:
            warn_unrecorded(error, "evenhand run -m")
    print("\n" + "\n".join(line.replace(str(root), str(out.path)) for line in lines))
    if failures:
        print(f"Failed jobs:\n{failures}")


@dataclass(frozen=True)
class _Plan:
    """Travels to the launcher's processes, which may be on other hosts."""

    project: Project
    asked: SweepRequest
    name: str
    out: Path
    finished: Path  # each job leaves its outcome here, since what it returns is for the sweeper
    parent: int

    def outcomes(self) -> list[SweepJob]:
        files = sorted(self.finished.glob("*.json"), key=lambda file: int(file.stem))
        if not files:
            raise UserError(f"No job reported back. The launcher's hosts must share the folder {self.out}.")
        return [SweepJob.model_validate_json(file.read_bytes()) for file in files]

    def run(self, job: Launched) -> float:
        """Gives the champion's out-of-fold metric, or for a failed job the worst there is."""
        varied = {key: as_text(_at(job.settings, key)) for key in self.asked.varied}
        outcome = SweepJob(folder=self.out / str(job.number), varied=varied)
        of = f" of {self.asked.size}" if self.asked.size else ""
        with self._speaking(f"\nJob {job.number + 1}{of}: {_label(varied, '')}"):
            try:
                verdict = run(self._request(job, outcome), self.project).verdict
                score = verdict.cv[verdict.metric]
            except Exception as error:  # whatever one job meets, the others go on; the cause is listed at the end
                cause = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
                print(f"Failed: {cause}")
                outcome = outcome.model_copy(update={"error": cause})
                score = -math.inf * direction(job.settings.get("metric", Goal().metric))
        write_text(self.finished / f"{job.number}.json", outcome.model_dump_json())
        return score

    @contextmanager
    def _speaking(self, heading: str) -> Iterator[None]:
        """Jobs that run side by side each speak in one piece, when they end."""
        print(heading, flush=True)
        if self.parent not in [process.pid for process in psutil.Process().parents()]:
            yield  # the sweep's own process, or one that a queue started and keeps a log for
            return
        follow_parent(self.parent)
        with redirect_stdout(io.StringIO()) as printed, redirect_stderr(printed):
            yield
        print(f"{heading} has ended\n{printed.getvalue()}", end="", flush=True)

    def _request(self, job: Launched, outcome: SweepJob) -> Request:
        given = {key: values for key, values in self.asked.given.items() if key != "out"}
        texts = {key: outcome.varied[key] if key in outcome.varied else as_text(given[key][0]) for key in given}
        command = self.project.command([key if key.startswith(REMOVE) else f"{key}={texts[key]}" for key in texts])
        request = request_from(job.settings, self.project, list(given), command)
        at_once = min(worker_count(job.at_once), self.asked.size or self.asked.batch)
        jobs = max(1, worker_count(request.execution.jobs) // at_once)
        own = {"jobs": jobs, "out": outcome.folder, "sweep": self.name, "varied": outcome.varied}
        return replace(request, execution=request.execution.model_copy(update=own))


def _at(settings: dict[str, Any], key: str) -> Any:
    return reduce(lambda section, name: section[name], ("engine.name" if key == "engine" else key).split("."), settings)


def _label(varied: dict[str, str], otherwise: str) -> str:
    return " ".join(f"{key}={value}" for key, value in varied.items()) or otherwise
