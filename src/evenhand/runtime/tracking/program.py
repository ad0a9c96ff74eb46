"""The main loop of the process that holds MLflow: jobs come pickled on stdin, and faults go back on stdout."""

import gc
import os
import pickle
import re
import sys
import threading
from contextlib import suppress
from queue import SimpleQueue

from evenhand.runtime.tracking.recorder import Job
from evenhand.runtime.workers import follow_parent


def main() -> None:
    follow_parent(int(sys.argv[1]))
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb", buffering=0)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # whatever a library prints must not be taken for an answer
    jobs: SimpleQueue[Job] = SimpleQueue()
    threading.Thread(target=_receive, args=(jobs,), daemon=True).start()  # the sender never waits on a full pipe
    gc.disable()  # collections during so large an import find nothing and add a fifth to its time
    from evenhand.runtime.tracking.client import carry_out

    gc.freeze()
    gc.enable()
    while True:
        job, fault = jobs.get(), None
        try:
            carry_out(job)
        except Exception as error:  # the store, the disk or the network: the run reports it and goes on
            fault = re.sub(r"://[^/\s]*@", "://", (str(error) or repr(error)).splitlines()[0])  # without passwords
        if job.finish:
            pickle.dump(fault, answers)


def _receive(jobs: SimpleQueue[Job]) -> None:
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            jobs.put(pickle.load(sys.stdin.buffer))
    os._exit(0)


if __name__ == "__main__":
    main()
