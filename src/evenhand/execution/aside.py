"""Work that goes on in another process while the caller does its own."""

from collections.abc import Callable
from typing import Any

from evenhand.execution.engines import uses_workers
from evenhand.execution.pool import Worker
from evenhand.execution.workers import Crashed


class Aside:
    """Calls run in order. With one job, or if the process dies, they run in this one when they are waited for."""

    def __init__(self, jobs: int) -> None:
        self._worker = Worker(shared=None) if uses_workers(jobs) else None
        self._calls: list[Callable[[], Any]] = []

    def start(self, call: Callable[[], Any]) -> None:
        self._calls.append(call)
        if self._worker:
            self._worker.send(lambda _, call: call(), call)

    def wait(self) -> Any:
        """For every call so far. Gives the last one's result."""
        result = None
        while self._calls:
            call = self._calls.pop(0)
            if self._worker and isinstance(result := self._worker.receive(), Crashed):
                self._worker = None
            if not self._worker:
                result = call()
        return result

    def close(self) -> None:
        if self._worker:
            self._worker.stop()
