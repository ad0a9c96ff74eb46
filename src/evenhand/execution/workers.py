"""What holds for a worker process under any engine."""

import ctypes
import os
import signal
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass

import psutil

PR_SET_PDEATHSIG = 1


@dataclass(frozen=True)
class Crashed:
    """The result of a task that keeps killing its worker."""

    reason: str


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
