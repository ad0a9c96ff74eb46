"""Records become MLflow's runs. Every step looks for its own earlier work first, so it can be repeated."""

import getpass
import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mlflow.entities import Dataset, DatasetInput, InputTag, Metric, Param, Run

from evenhand.project.tracking.connection import Connection
from evenhand.project.tracking.records import IDENTITY_TAG, ComparisonRecord, RunRecord
from evenhand.project.tracking.registry import register
from evenhand.project.tracking.store import SPARE_NAME, USUAL_NAME
from evenhand.project.tracking.view import save_view

PARENT_TAG = "mlflow.parentRunId"
MOST_RUNS_A_PAGE = 1000


class Runs:
    def __init__(self, connection: Connection) -> None:
        self.client, self.experiment, self.store = connection.client, connection.experiment, connection.store
        self.user = "unknown"
        with suppress(KeyError, OSError):  # a container's user may have no name
            self.user = getpass.getuser()

    def log_scores(self, comparison: ComparisonRecord) -> None:
        """All that needs no output file. Uploads come last, so that a fault in one loses no score."""
        parent = self._comparison(comparison)
        if parent.info.status == "FINISHED":
            return
        with self._ending(parent, "KILLED"):  # true unless `log_outputs` follows
            self._fill(parent, comparison.parent)
            source = json.dumps({"uri": comparison.data_path})
            data = Dataset(comparison.data_name, comparison.data_digest[:32], "local", source)
            used = DatasetInput(data, [InputTag("mlflow.data.context", "training")])
            self.client.log_inputs(parent.info.run_id, [used])
            save_view(self.client, self.experiment, comparison)
            for run_id, cell in self._log_cells(parent, comparison.cells):
                for name, text in cell.texts.items():
                    self.client.log_text(run_id, text, name)

    def log_outputs(self, comparison: ComparisonRecord) -> list[str]:
        """Completes the record, and gives the lines that say where it went."""
        parent = self._comparison(comparison)
        if parent.info.status != "FINISHED":
            with self._ending(parent, "FINISHED"):
                for report in filter(Path.exists, comparison.reports):
                    self.client.log_artifact(parent.info.run_id, str(report))
                self.client.log_artifacts(parent.info.run_id, str(comparison.champion), "champion")
        place = "evenhand ui" if self.store else "at MLFLOW_TRACKING_URI"
        if self.store and self.store.file.name == SPARE_NAME:
            place += f" (in {SPARE_NAME}, since {USUAL_NAME} was for another version of MLflow and was left alone)"
        return [f"Runs: {place}", f"Registry: {register(self.client, parent, comparison)}"]

    def log_summary(self, sweep: str, reports: Path) -> None:
        run = self._sweep(sweep)
        with self._ending(run, "FINISHED"):
            self.client.log_artifacts(run.info.run_id, str(reports))

    def _log_cells(self, parent: Run, cells: list[RunRecord]) -> list[tuple[str, RunRecord]]:
        earlier = {run.info.run_name: run for run in self._tagged(PARENT_TAG, parent.info.run_id)}
        logged = []
        for cell in cells:
            run = earlier.get(cell.name) or self._start(cell, {PARENT_TAG: parent.info.run_id})
            with self._ending(run, cell.status):
                self._fill(run, cell)
            logged.append((run.info.run_id, cell))
        return logged

    def _comparison(self, comparison: ComparisonRecord) -> Run:
        tags = {PARENT_TAG: self._sweep(comparison.sweep).info.run_id} if comparison.sweep else {}
        return self._find_or_start(comparison.identity, comparison.parent, tags)

    def _sweep(self, name: str) -> Run:
        identity = hashlib.sha256(name.encode()).hexdigest()
        run = self._find_or_start(identity, RunRecord(name, {"kind": "sweep", "sweep": name}), {})
        self.client.set_terminated(run.info.run_id)  # no job knows whether it is the last
        return run

    def _find_or_start(self, identity: str, record: RunRecord, tags: dict[str, str]) -> Run:
        return next(self._tagged(IDENTITY_TAG, identity), None) or self._start(record, tags | {IDENTITY_TAG: identity})

    def _tagged(self, key: str, value: str) -> Iterator[Run]:
        query, token = f"tags.`{key}` = '{value}'", None
        while True:
            page = self.client.search_runs([self.experiment], query, max_results=MOST_RUNS_A_PAGE, page_token=token)
            yield from page
            if not (token := page.token):
                return

    def _start(self, record: RunRecord, tags: dict[str, str]) -> Run:
        origin = {"mlflow.user": self.user, "mlflow.source.name": "evenhand"}
        return self.client.create_run(self.experiment, tags=record.tags | tags | origin, run_name=record.name)

    def _fill(self, run: Run, record: RunRecord) -> None:
        """Only what an earlier attempt did not log, so that no metric gets a second point."""
        metrics = {name: value for name, value in record.metrics.items() if name not in run.data.metrics}
        self.client.log_batch(
            run.info.run_id,
            [Metric(name, value, run.info.start_time, 0) for name, value in metrics.items()],
            [Param(name, value) for name, value in record.params.items() if name not in run.data.params],
            synchronous=True,
        )

    @contextmanager
    def _ending(self, run: Run, status: str) -> Iterator[None]:
        """Whatever happens in the block, the run is not left running."""
        try:
            yield
        except BaseException:
            with suppress(Exception):  # the first fault is the one to report
                self.client.set_terminated(run.info.run_id, "FAILED")
            raise
        self.client.set_terminated(run.info.run_id, status)
