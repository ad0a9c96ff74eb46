"""A pool of processes with a pipe each.

The standard pools share one queue, so one dead worker breaks them and nobody knows which task it held.
"""

import gc
import multiprocessing
import os
import pickle
import subprocess
import sys
import traceback
import warnings
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Client, Connection, Listener, wait
from typing import Any

import cloudpickle  # unlike pickle, it can send a class that was defined in a notebook

from evenhand.execution.threads import ONE_THREAD
from evenhand.execution.workers import Crashed, follow_parent

ATTEMPTS = 3


class Pool:
    def __init__(self, workers: int, shared: Any) -> None:
        self._size, self._shared = workers, shared
        self._idle: list[Worker] = []
        self._busy: dict[Worker, int] = {}

    def map(self, function: Callable[[Any, Any], Any], tasks: Sequence[Any]) -> Iterator[tuple[int, Any]]:
        self._stop_busy()  # an earlier map may have been abandoned
        waiting = deque(range(len(tasks)))
        deaths: Counter[int] = Counter()
        finished: list[tuple[int, Any]] = []
        while waiting or self._busy or finished:
            while waiting and len(self._busy) < self._size:
                worker = self._idle.pop() if self._idle else Worker(self._shared)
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

    def _collect(self) -> Iterator[tuple[int, Any]]:
        by_pipe: dict[Any, Worker] = {worker.pipe: worker for worker in self._busy}
        for pipe in wait(by_pipe) if by_pipe else ():
            worker = by_pipe[pipe]
            result = worker.receive()
            if not isinstance(result, Crashed):
                self._idle.append(worker)
            yield self._busy.pop(worker), result

    def _stop_busy(self) -> None:
        while self._busy:
            self._busy.popitem()[0].stop()


class Worker:
    def __init__(self, shared: Any) -> None:
        forks = sys.platform == "linux" and multiprocessing.get_start_method(allow_none=True) != "spawn"
        self._process, self.pipe = _fork(shared) if forks else _spawn(shared)

    def send(self, function: Callable[[Any, Any], Any], task: Any) -> None:
        with suppress(ConnectionError):  # a dead worker shows in `receive`
            self.pipe.send_bytes(cloudpickle.dumps((function, task)))

    def receive(self) -> Any:
        try:
            result, error = self.pipe.recv()
        except (EOFError, OSError):
            self.stop()
            return Crashed(f"its worker process died {ATTEMPTS} times; if memory ran out, lower `jobs`")
        if error is not None:
            raise error
        return result

    def stop(self) -> None:
        self._process.kill()
        if isinstance(self._process, subprocess.Popen):
            self._process.wait()
        else:
            self._process.join()
        self.pipe.close()


def _fork(shared: Any) -> tuple[Any, Connection]:
    """Imports and the shared data are then paid for once."""
    context = multiprocessing.get_context("fork")
    pipe, far_end = context.Pipe()
    process = context.Process(target=_serve, args=(far_end, shared, os.getpid()), daemon=True)
    process.start()
    far_end.close()
    return process, pipe


def _spawn(shared: Any) -> tuple[Any, Connection]:
    """A program of its own, since multiprocessing's `spawn` would run the caller's script again."""
    key, environment = os.urandom(32), os.environ | ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with Listener(authkey=key) as listener:
        process = subprocess.Popen([sys.executable, "-P", "-m", __name__], stdin=subprocess.PIPE, env=environment)
        assert process.stdin
        with process.stdin as opening:
            pickle.dump((listener.address, key, os.getpid()), opening)
        pipe = listener.accept()
    pipe.send_bytes(cloudpickle.dumps(shared))
    return process, pipe


def _serve(pipe: Connection, shared: Any, parent: int) -> None:
    follow_parent(parent)
    gc.freeze()  # collecting inherited objects would copy every page that they lie on
    with suppress(EOFError, ConnectionError):
        while True:
            function, task = pipe.recv()
            try:
                pipe.send_bytes(cloudpickle.dumps((function(shared, task), None)))
            except Exception as error:
                error.add_note(f"In a worker:\n{traceback.format_exc()}")
                pipe.send_bytes(cloudpickle.dumps((None, error)))


if __name__ == "__main__":
    address, secret, caller = pickle.load(sys.stdin.buffer)
    warnings.simplefilter("ignore")
    connection = Client(address, authkey=secret)
    _serve(connection, connection.recv(), caller)
