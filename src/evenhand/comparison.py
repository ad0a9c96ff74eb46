"""The whole comparison, from a prepared table to a champion. Each step takes typed values and returns one."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from evenhand.champion.crowning import crown
from evenhand.champion.predictor import Predictor
from evenhand.champion.verdict import Verdict
from evenhand.comparing.evaluation import Evaluation, evaluate
from evenhand.comparing.grid import Grid
from evenhand.comparing.resampling import resample_folds
from evenhand.comparing.training import Effort, train_grid
from evenhand.findings import print_doubts
from evenhand.settings import Execution, Settings
from evenhand.stage_settings import of_stage
from evenhand.table.preparation import Frames, Prepared, prepare
from evenhand.table.splitting import split_rows
from evenhand.table.table import Split
from evenhand.versions import all_versions, platform_name

REPORTS_FORMAT = 1

Result = TypeVar("Result")


@dataclass(frozen=True)
class Timing:
    seconds: dict[str, float]  # by step
    training: Effort
    rows_per_second: int | None  # of the champion


@dataclass(frozen=True)
class Comparison:
    """Everything that a run found. The report, the tracker and the Python result all show this."""

    settings: Settings
    prepared: Prepared
    split: Split
    grid: Grid
    evaluation: Evaluation
    verdict: Verdict
    timing: Timing

    def about_data(self) -> dict[str, Any]:
        """The content of `reports/data.json`."""
        return self.prepared.summary(self.split.findings)

    def about_run(self) -> dict[str, Any]:
        """The content of `reports/run.json`."""
        training = self.timing.training
        return {
            "format": REPORTS_FORMAT,
            "seconds": {step: round(seconds, 3) for step, seconds in self.timing.seconds.items()},
            "fits": {"computed": training.computed, "reused": training.reused},
            "rows_per_second": self.timing.rows_per_second,
            "backends": training.backends,
            "versions": all_versions(),
            "platform": platform_name(),
            "metric": self.settings.metric,
        }


def run_comparison(
    settings: Settings, execution: Execution, frames: Frames | None = None
) -> tuple[Comparison, Predictor]:
    seconds = {}

    def step(name: str, work: Callable[[Any], Result]) -> Result:
        started = time.perf_counter()
        with threadpool_limits(1):  # sums depend on how many threads share them, and results must not
            result = work(of_stage(settings, name))
        seconds[name] = time.perf_counter() - started
        return result

    prepared = step("prepare", lambda own: prepare(own.data, frames, own))
    table = prepared.table
    split = step("split", lambda own: split_rows(table, own.split, own.seed))
    if execution.progress:
        print(prepared.description)
        print_doubts([*prepared.findings, *split.findings])
    resampled = step("resample", lambda own: resample_folds(table, split, own, execution))
    grid, effort = step("train", lambda own: train_grid(resampled, own, execution))
    resampled.folds.clear()  # they are the largest thing held, and nothing more is fitted on them
    evaluation = step("evaluate", lambda own: evaluate(table, split, grid, own, execution))
    crowning = step("champion", lambda own: crown(prepared, split, grid, evaluation, own, execution))
    timing = Timing(seconds, effort, crowning.rows_per_second)
    return Comparison(settings, prepared, split, grid, evaluation, crowning.verdict, timing), crowning.predictor
