"""What holds for a worker process under any engine."""

import ctypes
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psutil
from threadpoolctl import threadpool_limits

from evenhand.runtime.process import THREAD_VARIABLES, use_one_thread

PR_SET_PDEATHSIG = 1


@dataclass(frozen=True)
class Crashed:
    """The result of a task that keeps killing its worker."""

    reason: str


@contextmanager
def one_thread() -> Iterator[None]:
    """Hold BLAS and OpenMP to one thread: libraries already loaded, those loaded later, and child processes."""
    before = {name: os.environ[name] for name in THREAD_VARIABLES if name in os.environ}
    use_one_thread()
    try:
        with threadpool_limits(1):
            yield
    finally:
        for name in THREAD_VARIABLES:
            os.environ.pop(name, None)
        os.environ.update(before)


def follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent process, and die with it however it dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # a forked process inherits its parent's handler
    if sys.platform == "linux" and os.getppid() == parent:
        # Unlike a watching thread, this works while a learner's C code holds the interpreter's lock.
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() == parent:
            return
    threading.Thread(target=_exit_after, args=(parent,), daemon=True).start()


def _exit_after(parent: int) -> None:
    with suppress(psutil.NoSuchProcess):
        psutil.Process(parent).wait()
    os._exit(1)
