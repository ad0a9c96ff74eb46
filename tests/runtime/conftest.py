import os
import socket
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

IMPORTABLE = Path(__file__).parent / "importable"


@pytest.fixture
def importable(monkeypatch):
    """Lets this process and its children import the modules in `importable/`."""
    monkeypatch.syspath_prepend(IMPORTABLE)
    monkeypatch.setenv("PYTHONPATH", str(IMPORTABLE))


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture(scope="session")
def eventually():
    def eventually(condition):
        deadline = time.monotonic() + 180
        while not (value := condition()):
            assert time.monotonic() < deadline, "it never came true"
            time.sleep(0.05)
        return value

    return eventually


@pytest.fixture(scope="session")
def gone():
    def gone(pid):
        with suppress(psutil.NoSuchProcess):
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        return True

    return gone


@pytest.fixture
def started(eventually, tmp_path):
    """Runs `python -m ...` for the length of a block, first waiting until it listens on `port`."""

    @contextmanager
    def started(*arguments, port=None, **options):
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        light = {"PATH": path, "MLFLOW_DISABLE_TELEMETRY": "true", "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
        command = [sys.executable, "-m", *map(str, arguments)]
        with psutil.Popen(command, env=os.environ | light, **{"cwd": tmp_path} | options) as process:
            try:
                eventually(lambda: port is None or process.poll() is not None or _listens(port))
                yield process
            finally:
                with suppress(psutil.NoSuchProcess):
                    for member in [*process.children(recursive=True), process]:
                        with suppress(psutil.NoSuchProcess):
                            member.kill()

    return started


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
