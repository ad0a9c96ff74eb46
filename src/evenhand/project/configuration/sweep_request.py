"""What a sweep was asked to vary, and how Hydra is to run it."""

import math
from dataclasses import dataclass

from evenhand.errors import UserError
from evenhand.project.configuration.composition import compose_settings, expand_sweep, hydra_settings
from evenhand.project.configuration.keys import dotted, is_hydras
from evenhand.project.configuration.overrides import as_text, read_choices, split_argument
from evenhand.project.configuration.request import Choices, layer
from evenhand.project.location import Project
from evenhand.scoring.metrics import direction
from evenhand.settings import Goal

SWEEPER = "hydra.sweeper"


@dataclass(frozen=True)
class SweepRequest:
    given: Choices
    hydra: Choices  # Hydra's own settings
    varied: list[str]
    size: int | None  # unknown where the sweeper searches
    batch: int  # the most jobs that such a sweeper starts at once

    @property
    def title(self) -> str:
        texts = {key: getattr(values, "text", ",".join(map(as_text, values))) for key, values in self.given.items()}
        return " ".join(f"{key}={texts[key]}" for key in self.varied) or "one job"


def read_sweep(project: Project, arguments: list[str]) -> SweepRequest:
    typed = _choices(project, arguments)
    hydra = {key: typed.pop(key) for key in list(typed) if is_hydras(key)}
    if any(key.startswith(("hydra.sweep.", "hydra.run.", "hydra.job.chdir")) for key in hydra):
        raise UserError("Evenhand chooses each job's folder itself. Set out=FOLDER in place of Hydra's folders.")
    if len(typed.get("out", [None])) != 1:
        raise UserError("A sweep has one `out` folder, with a folder in it for each job. Give out one value.")
    sweeper = hydra_settings(project, {key: values[0] for key, values in hydra.items()})["sweeper"]
    # A search space in a file counts as typed, or params.yaml would overrule it.
    space = [f"{key}={text}" for key, text in (sweeper.get("params") or {}).items()]
    given = _choices(project, space) | typed
    if space:
        hydra[f"{SWEEPER}.params"] = [None]
    if "direction" in sweeper:  # Optuna's, which minimises unless it is told
        hydra.setdefault(f"{SWEEPER}.direction", [_better(project, given)])
    varied = [key for key, values in given.items() if len(values) != 1]
    size = math.prod(map(len, given.values())) if sweeper["_target_"].endswith(".BasicSweeper") else None
    if size == 0:
        raise UserError("An empty range or an interval() has no values to try. For intervals, choose a hydra/sweeper.")
    return SweepRequest(given, hydra, varied, size, sweeper.get("n_jobs", 1))


def _choices(project: Project, arguments: list[str]) -> Choices:
    choices: Choices = {}
    for key, text in map(split_argument, arguments):
        values = expand_sweep(project, key, text)
        if values is None:
            values = read_choices(key, text) or [None]
        choices |= {key: values} if len(values) != 1 else {key: [value] for key, value in dotted({key: values[0]})}
    return choices


def _better(project: Project, given: Choices) -> str:
    fixed = {key: values[0] for key, values in layer(project, given).items() if len(values) == 1}
    return "maximize" if direction(compose_settings(project, fixed).get("metric", Goal().metric)) > 0 else "minimize"
