"""`evenhand ui`: MLflow's own server on this project's store."""

import os
import runpy
import socket
import sys
from pathlib import Path

from evenhand.errors import UserError
from evenhand.project.tracking.recorder import QUIET_ENVIRONMENT, quietly

LIGHT_SERVER = {
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",  # a dozen processes that a review does not need
    "MLFLOW_ENABLE_AI_GATEWAY": "false",
    "MLFLOW_LOGGING_LEVEL": "ERROR",
    "PYTHONWARNINGS": "ignore",
}


def open_ui(home: Path, port: int) -> None:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except (OSError, OverflowError) as error:
        raise UserError(f"Cannot listen on port {port} ({error}). Choose another with --port.") from error
    with quietly():
        options, page = _store_and_page(home.resolve())
    print(f"The MLflow UI is starting; Ctrl-C stops it. Open http://127.0.0.1:{port}/{page}", flush=True)
    options += ["--host", "127.0.0.1", "--port", str(port), "--workers", "1", "--uvicorn-opts", "--log-level warning"]
    os.environ.update(QUIET_ENVIRONMENT | LIGHT_SERVER)
    sys.argv = ["mlflow", "server", *options]
    runpy.run_module("mlflow", run_name="__main__")  # in this process, so that a signal to it stops the server


def _store_and_page(home: Path) -> tuple[list[str], str]:
    """The server's options for the store, and the view of the table that was compared last."""
    from evenhand.project.tracking.store import LocalStore
    from evenhand.project.tracking.view import view_address

    store = LocalStore.of(home)
    if not store.exists:
        raise UserError(f"There are no runs of Evenhand's in {home}. Run a comparison from this folder first.")
    with store.opened() as client:
        experiments = [experiment.experiment_id for experiment in client.search_experiments()]
        newest = client.search_runs(experiments, "tags.kind = 'comparison'", max_results=1)
    options = ["--backend-store-uri", store.uri, "--artifacts-destination", store.artifacts.as_uri()]
    return options, view_address(newest[0]) if newest else ""
