from contextlib import closing
from dataclasses import replace

import pytest
from mlflow import MlflowClient

from evenhand.project.publishing import track_and_conclude
from evenhand.project.tracking.recorder import Recorder
from evenhand.project.tracking.store import LocalStore
from evenhand.settings import RegistrySettings


class Home:
    """A project's folder, in which studies are recorded."""

    def __init__(self, path):
        self.path = path

    def track(self, study, seed=0, paths=None, registry=None, **execution):
        """Another seed stands for another comparison with the same results."""
        changes = {"seed": seed, "registry": RegistrySettings(**registry or {})}
        comparison = replace(study.comparison, settings=study.comparison.settings.model_copy(update=changes))
        how = study.execution.model_copy(update={"home": self.path, **execution})
        with closing(Recorder(how.home, how.jobs)) as recorder:
            track_and_conclude(comparison, paths or study.paths, how, recorder, save=lambda: None)

    @property
    def client(self):
        uri = LocalStore.of(self.path).uri
        return MlflowClient(uri, uri)

    def runs(self, kind, experiment="evenhand", client=None):
        client = client or self.client
        return client.search_runs([client.get_experiment_by_name(experiment).experiment_id], f"tags.kind = '{kind}'")

    def holder(self, name="orders"):
        """The number of the version that has the alias."""
        version = self.client.get_registered_model(name).aliases.get("champion")
        return version and int(version)

    def assert_recorded_once(self, experiment="evenhand", client=None):
        client = client or self.client
        (parent,) = self.runs("comparison", experiment, client)
        cells = self.runs("cell", experiment, client)
        assert len({cell.info.run_name for cell in cells}) == len(cells) > 0
        assert {run.info.status for run in [parent, *cells]} == {"FINISHED"}
        assert {cell.data.tags["mlflow.parentRunId"] for cell in cells} == {parent.info.run_id}
        assert client.get_model_version_by_alias("orders", "champion").run_id == parent.info.run_id
        return parent, {cell.info.run_name: cell for cell in cells}


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLFLOW_SQLALCHEMYSTORE_POOLCLASS", "NullPool")  # the tests' own clients hold no file open
    return Home(tmp_path / "projet été 100% #1")
