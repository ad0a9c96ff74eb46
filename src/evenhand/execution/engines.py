"""Where tasks run: in this process, in others on this machine, or on a Dask cluster."""

import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, Protocol, TypeVar

from joblib import cpu_count
from threadpoolctl import threadpool_limits

from evenhand.errors import UserError
from evenhand.execution.pool import Pool
from evenhand.execution.progress import Progress
from evenhand.execution.workers import Crashed
from evenhand.settings import EngineSettings, Execution

Task = TypeVar("Task")
Result = TypeVar("Result")


class Engine(Protocol):
    def map(
        self, function: Callable[[Any, Task], Result], tasks: Sequence[Task]
    ) -> Iterator[tuple[int, Result | Crashed]]:
        """Start `function(shared, task)` for the tasks in order, and yield each index and result as it finishes.

        An exception that `function` lets out is raised here.
        """

    def close(self) -> None: ...


@dataclass(frozen=True)
class InProcess:
    shared: Any

    def map(self, function: Callable[[Any, Any], Any], tasks: Sequence[Any]) -> Iterator[tuple[int, Any]]:
        return enumerate(function(self.shared, task) for task in tasks)

    def close(self) -> None:
        """There is nothing to stop."""


@contextmanager
def open_engine(execution: Execution, shared: Any) -> Iterator[Engine]:
    """Nothing is started before the first task. Sums depend on how many threads share them, so each task has one."""
    with threadpool_limits(1), closing(_choose(execution, shared)) as engine:
        yield engine


def in_parallel(
    function: Callable[[Any, Task], Result], shared: Any, tasks: Sequence[Task], execution: Execution, title: str = ""
) -> list[Result]:
    """`function(shared, task)` for each task, in order. A cluster is only for cross-validation fits."""
    results = {}
    progress = Progress(len(tasks), len(tasks), title, shown=execution.progress and bool(title), unit="step")
    with open_engine(execution.model_copy(update={"engine": EngineSettings()}), shared) as engine, progress:
        for at, result in engine.map(function, tasks):
            if isinstance(result, Crashed):
                raise UserError(f"The run stopped, as {result.reason}. Finished fits are kept.")
            results[at] = result
            progress.advance(1)
    return [results[at] for at in range(len(tasks))]


def worker_count(jobs: int) -> int:
    """As in scikit-learn: -1 is every usable core, -2 all but one."""
    return jobs if jobs > 0 else max(1, cpu_count() + 1 + jobs)


def uses_workers(jobs: int) -> bool:
    return worker_count(jobs) > 1 and not multiprocessing.current_process().daemon  # which may have no children


def _choose(execution: Execution, shared: Any) -> Engine:
    workers = worker_count(execution.jobs)
    if execution.engine.name == "local":
        return Pool(workers, shared) if uses_workers(execution.jobs) else InProcess(shared)
    if find_spec("distributed") is None:
        raise UserError(
            "engine=dask needs the package `distributed`, which is not installed. "
            "Run `pip install distributed`, or set engine=local."
        )
    from evenhand.execution.cluster import DaskEngine

    return DaskEngine(workers, execution.engine.address, shared)
