"""`evenhand ui`: MLflow's own server on this project's store."""

import os
import runpy
import socket
import sys
from pathlib import Path

from evenhand.errors import UserError
from evenhand.project.tracking.recorder import QUIET_ENVIRONMENT
from evenhand.project.tracking.store import LocalStore
from evenhand.project.tracking.view import view_address

LIGHT_SERVER = {
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",  # a dozen processes that a review does not need
    "MLFLOW_ENABLE_AI_GATEWAY": "false",
    "PYTHONWARNINGS": "ignore",
}


def open_ui(home: Path, port: int) -> None:
    store = LocalStore(home.resolve())
    if not store.file.exists():
        raise UserError(f"There is no {store.file.name} in {home}. Run a comparison from this folder first.")
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except (OSError, OverflowError) as error:
        raise UserError(f"Cannot listen on port {port} ({error}). Choose another with --port.") from error
    store.follow_move()
    page = view_address(experiment) if (experiment := store.latest_experiment()) else ""
    print(f"The MLflow UI is starting; Ctrl-C stops it. Open http://127.0.0.1:{port}/{page}", flush=True)
    options = ["--backend-store-uri", store.uri, "--host", "127.0.0.1", "--port", str(port), "--workers", "1"]
    options += ["--artifacts-destination", store.artifacts.as_uri(), "--uvicorn-opts", "--log-level warning"]
    os.environ.update(QUIET_ENVIRONMENT | LIGHT_SERVER)
    sys.argv = ["mlflow", "server", *options]
    runpy.run_module("mlflow", run_name="__main__")  # in this process, so that a signal to it stops the server
