"""Spread a stage's own arithmetic over this machine's cores."""

from collections.abc import Callable, Sequence
from copy import copy
from functools import partial
from typing import Any, TypeVar

from evenhand.errors import UserError
from evenhand.runtime.engines.opening import Crashed, open_engine
from evenhand.settings import EngineSettings, Execution

Task = TypeVar("Task")
Result = TypeVar("Result")


def in_parallel(
    function: Callable[[Any, Task], Result], shared: Any, tasks: Sequence[Task], execution: Execution
) -> list[Result]:
    """`function(shared, task)` for each task, in order. A cluster is only for cross-validation fits."""
    results = {}
    with open_engine(execution.model_copy(update={"engine": EngineSettings()}), partial(copy, shared)) as engine:
        for at, result in engine.map(function, tasks):
            if isinstance(result, Crashed):
                raise UserError(f"The run stopped, as {result.reason}. Finished fits are kept.")
            results[at] = result
    return [results[at] for at in range(len(tasks))]
