"""A pool of processes with a pipe each.

The standard pools share one queue, so one dead worker breaks them and nobody knows which task it held.
"""

import gc
import multiprocessing
import os
import sys
import traceback
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from multiprocessing.connection import Connection, wait
from typing import Any

from joblib.externals.loky.backend import get_context

from evenhand.runtime.workers import Crashed, follow_parent

ATTEMPTS = 3
FORK = sys.platform == "linux"  # imports and shared data are then paid for once


class LocalEngine:
    def __init__(self, workers: int, load_shared: Callable[[], Any]) -> None:
        self._size = workers
        self._load_shared = cache(load_shared) if FORK else load_shared
        self._idle: list[_Worker] = []
        self._busy: dict[_Worker, int] = {}

    def map(self, function: Callable[[Any, Any], Any], tasks: Sequence[Any]) -> Iterator[tuple[int, Any]]:
        self._stop_busy()  # an earlier map may have been abandoned
        waiting = deque(range(len(tasks)))
        deaths: Counter[int] = Counter()
        finished: list[tuple[int, Any]] = []
        while waiting or self._busy or finished:
            while waiting and len(self._busy) < self._size:
                worker = self._idle.pop() if self._idle else self._start_worker()
                self._busy[worker] = index = waiting.popleft()
                worker.send(function, tasks[index])
            yield from finished  # only now, so that workers are busy while the caller handles results
            finished = []
            for index, result in self._collect():
                deaths[index] += isinstance(result, Crashed)
                if isinstance(result, Crashed) and deaths[index] < ATTEMPTS:
                    waiting.appendleft(index)
                else:
                    finished.append((index, result))

    def close(self) -> None:
        self._stop_busy()
        while self._idle:
            self._idle.pop().stop()

    def _start_worker(self) -> "_Worker":
        if FORK:
            self._load_shared()
        return _Worker(self._load_shared)

    def _collect(self) -> Iterator[tuple[int, Any]]:
        by_pipe: dict[Any, _Worker] = {worker.pipe: worker for worker in self._busy}
        for pipe in wait(by_pipe) if by_pipe else ():
            worker = by_pipe[pipe]
            result = worker.receive()
            if not isinstance(result, Crashed):
                self._idle.append(worker)
            yield self._busy.pop(worker), result

    def _stop_busy(self) -> None:
        while self._busy:
            self._busy.popitem()[0].stop()


class _Worker:
    def __init__(self, load_shared: Callable[[], Any]) -> None:
        # loky's way to spawn does not run the main script again, and works inside joblib's own workers.
        context: Any = multiprocessing.get_context("fork") if FORK else get_context("loky")
        self.pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(far_end, load_shared, os.getpid()), daemon=True)
        self._process.start()
        far_end.close()

    def send(self, function: Callable[[Any, Any], Any], task: Any) -> None:
        with suppress(ConnectionError):  # a dead worker shows in `receive`
            self.pipe.send((function, task))

    def receive(self) -> Any:
        try:
            result, error = self.pipe.recv()
        except (EOFError, OSError):
            self._process.join(timeout=1)
            self.stop()
            return Crashed(
                f"its worker process died {ATTEMPTS} times (exit code {self._process.exitcode}); "
                "if memory ran out, lower `jobs`"
            )
        if error is not None:
            raise error
        return result

    def stop(self) -> None:
        with suppress(ProcessLookupError):
            self._process.terminate()
        self._process.join()
        self.pipe.close()


def _serve(pipe: Connection, load_shared: Callable[[], Any], parent: int) -> None:
    follow_parent(parent)
    gc.freeze()  # collecting inherited objects would copy every page that they lie on
    load_once = cache(load_shared)
    with suppress(EOFError, ConnectionError):
        while True:
            function, task = pipe.recv()
            try:
                pipe.send((function(load_once(), task), None))
            except Exception as error:
                error.add_note(f"In a worker:\n{traceback.format_exc()}")
                pipe.send((None, error))
