"""`evenhand run -m`: a comparison for each combination of values, then one summary."""

import io
import math
import os
import secrets
import shlex
import time
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path
from typing import Any

from evenhand.errors import UserError
from evenhand.execution.engines import worker_count
from evenhand.execution.workers import follow_parent
from evenhand.project.commands.run import run
from evenhand.project.configuration.composition import Launched, expand_sweep, launch
from evenhand.project.configuration.overrides import as_text, read_choices, split_argument
from evenhand.project.configuration.params import dotted
from evenhand.project.configuration.request import Choices, Request, layer, request_from
from evenhand.project.location import Project
from evenhand.project.output_folder import OutputFolder
from evenhand.settings import SweepJob


def sweep(project: Project, arguments: list[str]) -> None:
    given, hydra = _read(arguments)
    choices = layer(project, given)
    named = choices.pop("out", None)
    name = f"{time.strftime('%Y-%m-%d_%H-%M-%S')}_{secrets.token_hex(2)}"
    folders = named or [os.path.relpath(project.root / "multirun" / name)]
    if len(folders) > 1:
        raise UserError("A sweep has one `out` folder, with a folder in it for each job. Give out one value.")
    out = OutputFolder(Path(folders[0]))
    out.check_free()
    plan = _Plan(project, name, out.path, {key: values for key, values in given.items() if key != "out"}, os.getpid())
    with out.scratch() as root:
        jobs = launch(project, choices | hydra, plan.run, root / "hydra")
        failures = "\n".join(f"  {_label(job.varied, job.folder.name)}: {job.error}" for job in jobs if job.error)
        if all(job.error for job in jobs):
            raise UserError(f"Every job of the sweep failed.\n{failures}")
        from evenhand.report.sweep import write_summary

        lines = write_summary(jobs, root / "reports")
        out.publish(root)
    print("\n" + "\n".join(line.replace(str(root), str(out.path)) for line in lines))
    if failures:
        print(f"Failed jobs:\n{failures}")


def _read(arguments: list[str]) -> tuple[Choices, Choices]:
    """Evenhand's settings, and Hydra's own."""
    given: Choices = {}
    for key, text in map(split_argument, arguments):
        values = expand_sweep(text) or read_choices(key, text) or [None]
        given |= {key: values} if len(values) > 1 else {key: [value] for key, value in dotted({key: values[0]})}
    hydra = {key: given.pop(key) for key in list(given) if key.startswith(("hydra.", "hydra/"))}
    if any(key.startswith(("hydra.sweep.", "hydra.run.", "hydra.job.chdir")) for key in hydra):
        raise UserError("Evenhand chooses each job's folder itself. Set out=FOLDER in place of Hydra's folders.")
    return given, hydra


@dataclass(frozen=True)
class _Plan:
    """Travels to the launcher's processes."""

    project: Project
    name: str
    out: Path
    given: Choices
    parent: int

    @property
    def size(self) -> int:
        return math.prod(map(len, self.given.values()))

    def run(self, job: Launched) -> SweepJob:
        values = {
            key: choices[0] if len(choices) == 1 else _at(job.settings, key) for key, choices in self.given.items()
        }
        varied = {key: as_text(values[key]) for key, choices in self.given.items() if len(choices) > 1}
        outcome = SweepJob(folder=self.out / str(job.number), varied=varied)
        print(heading := f"\nJob {job.number + 1} of {self.size}: {_label(varied, '')}", flush=True)
        printed = io.StringIO()
        with ExitStack() as stack:
            if os.getpid() != self.parent:  # jobs run side by side, so each speaks in one piece when it ends
                follow_parent(self.parent)
                stack.callback(lambda: print(f"{heading} has ended\n{printed.getvalue()}", end="", flush=True))
                stack.enter_context(redirect_stdout(printed))
                stack.enter_context(redirect_stderr(printed))
            try:
                run(self._request(job, values, outcome), self.project)
            except Exception as error:  # whatever one job meets, the others go on; the cause is listed at the end
                cause = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
                print(f"Failed: {cause}")
                return outcome.model_copy(update={"error": cause})
        return outcome

    def _request(self, job: Launched, values: dict[str, Any], outcome: SweepJob) -> Request:
        command = shlex.join(["evenhand", "run", *(f"{key}={as_text(value)}" for key, value in values.items())])
        request = request_from(job.settings, self.project, list(values), command)
        at_once = min(worker_count(job.at_once), self.size)
        jobs = max(1, worker_count(request.execution.jobs) // at_once)
        own = {"jobs": jobs, "out": outcome.folder, "sweep": self.name, "varied": outcome.varied}
        return replace(request, execution=request.execution.model_copy(update=own))


def _at(settings: dict[str, Any], key: str) -> Any:
    return reduce(lambda section, name: section[name], ("engine.name" if key == "engine" else key).split("."), settings)


def _label(varied: dict[str, str], otherwise: str) -> str:
    return " ".join(f"{key}={value}" for key, value in varied.items()) or otherwise
