"""The same fits on a Dask cluster."""

import logging
import multiprocessing
import operator
import pickle
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any
from uuid import uuid4

import cloudpickle
import dask
from distributed import Client, Future, KilledWorker, LocalCluster, as_completed
from distributed.scheduler import NoWorkerError
from threadpoolctl import threadpool_limits

from evenhand.errors import UserError
from evenhand.execution.workers import Crashed

CONNECT_SECONDS = 5
FIRST_WORKER_SECONDS = 120
LOCAL_CONFIG = {
    "distributed.scheduler.allowed-failures": 1,
    "distributed.scheduler.no-workers-timeout": "20s",
    "distributed.worker.profile.enabled": False,
    "distributed.admin.system-monitor.gil.enabled": False,
}

_one_fit_at_a_time = threading.Lock()
_this_thread = threading.local()


class DaskEngine:
    def __init__(self, workers: int, address: str | None, shared: Any) -> None:
        self._workers, self._address, self._data = workers, address, shared
        self._resources = ExitStack()
        self._call: Future | None = None

    def map(self, function: Callable[[Any, Any], Any], tasks: Sequence[Any]) -> Iterator[tuple[int, Any]]:
        suspects = []
        for index, result in self._run(function, dict(enumerate(tasks))):
            if isinstance(result, Crashed):
                suspects.append(index)
            else:
                yield index, result
        # Dask blames every task that a dead worker held. Alone, only the guilty one fails again.
        for index in suspects:
            yield from self._run(function, {index: tasks[index]})

    def close(self) -> None:
        self._resources.close()
        self._call = None

    def _run(self, function: Callable[[Any, Any], Any], tasks: dict[int, Any]) -> Iterator[tuple[int, Any]]:
        if not tasks:
            return
        call = self._call = self._call or self._share(self._connect())
        # All of Evenhand's travels pickled. The scheduler then need not have it, nor search tasks for keys of its own.
        submit = partial(call.client.submit, operator.call, call, pure=False)
        indexes = {submit(cloudpickle.dumps((function, task)), priority=-index): index for index, task in tasks.items()}
        stranded = {}
        for future, outcome in as_completed(indexes, loop=call.client.loop, with_results=True, raise_errors=False):
            index = indexes.pop(future)
            if future.status == "error" and isinstance(future.exception(), NoWorkerError):
                stranded[index] = tasks[index]
            else:
                yield index, outcome if future.status == "finished" else _failure(future)
            future.release()
        if stranded:  # Dask gives up on a worker that dies while it is being restarted, so start afresh
            self.close()
            yield from self._run(function, stranded)

    def _connect(self) -> Client:
        if self._address is None:
            return self._resources.enter_context(Client(self._start_cluster(), set_as_default=False))
        try:
            client = self._resources.enter_context(Client(self._address, timeout=CONNECT_SECONDS, set_as_default=False))
            client.wait_for_workers(1, timeout=FIRST_WORKER_SECONDS)
        except (OSError, ValueError) as error:
            raise UserError(
                f"No Dask scheduler with a worker answers at {self._address} ({error}). Start `dask scheduler` and "
                "`dask worker ADDRESS --nthreads 1`, correct engine.address, or leave it out for a local cluster."
            ) from error
        return client

    def _start_cluster(self) -> LocalCluster:
        self._resources.enter_context(dask.config.set(LOCAL_CONFIG))
        if multiprocessing.get_start_method(allow_none=True) == "loky":  # in a parallel sweep's job
            multiprocessing.set_start_method("spawn", force=True)  # new workers would inherit a name unknown to them
        cluster = LocalCluster(
            n_workers=self._workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            memory_limit=0,
            silence_logs=logging.CRITICAL,
        )
        self._resources.enter_context(cluster)
        for nanny in cluster.workers.values():  # left alone, each would wait seconds for a running fit
            self._resources.callback(cluster.sync, nanny.close, timeout=0.1)
        return cluster

    def _share(self, client: Client) -> Future:
        """Send the data once, as a task: unlike scattered data, the scheduler can restore it when workers die."""
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            content = pickle.dumps(partial(_call, self._data), protocol=pickle.HIGHEST_PROTOCOL)
            return client.submit(pickle.loads, content, key=f"shared-{uuid4().hex}")


def _failure(future: Future) -> Crashed:
    if future.cancelled():
        raise UserError("The Dask scheduler went away. Finished fits are kept: start it and run again.")
    error = future.exception()
    if not isinstance(error, KilledWorker):
        raise error
    return Crashed("its Dask worker died each time that it was tried; it may need more memory")


def _call(shared: Any, pickled: bytes) -> Any:
    function, task = pickle.loads(pickled)
    # Some learners keep their random state in C globals, so fits in two threads of one process would not repeat.
    with _one_fit_at_a_time:
        if not hasattr(_this_thread, "limits"):
            _this_thread.limits = threadpool_limits(1)
        return function(shared, task)
