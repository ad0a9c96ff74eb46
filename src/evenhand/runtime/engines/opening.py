"""Where fits run: in processes on this machine, or on a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from importlib.util import find_spec
from typing import Any, Protocol, TypeVar

from joblib import cpu_count

from evenhand.errors import UserError
from evenhand.runtime.engines.local import LocalEngine
from evenhand.runtime.workers import Crashed, one_thread
from evenhand.settings import Execution

__all__ = ["Crashed", "Engine", "open_engine", "worker_count"]

Task = TypeVar("Task")
Result = TypeVar("Result")


class Engine(Protocol):
    def map(
        self, function: Callable[[Any, Task], Result], tasks: Sequence[Task]
    ) -> Iterator[tuple[int, Result | Crashed]]:
        """Start `function(shared, task)` for the tasks in order, and yield each index and result as it finishes.

        `function` is defined at module level. An exception that it lets out is raised here.
        """

    def close(self) -> None: ...


@contextmanager
def open_engine(execution: Execution, load_shared: Callable[[], Any]) -> Iterator[Engine]:
    """Nothing is loaded or started before the first task. `load_shared` and its value must be picklable."""
    with one_thread(), closing(_choose(execution, load_shared)) as engine:
        yield engine


def worker_count(jobs: int) -> int:
    """As in scikit-learn: -1 is every usable core, -2 all but one."""
    return jobs if jobs > 0 else max(1, cpu_count() + 1 + jobs)


def _choose(execution: Execution, load_shared: Callable[[], Any]) -> Engine:
    workers = worker_count(execution.jobs)
    if execution.engine.name == "local":
        return LocalEngine(workers, load_shared)
    if find_spec("distributed") is None:
        raise UserError(
            "engine=dask needs the package `distributed`, which is not installed. "
            "Run `uv sync --extra dask` or `pip install distributed`, or set engine=local."
        )
    from evenhand.runtime.engines.cluster import DaskEngine

    return DaskEngine(workers, execution.engine.address, load_shared)
