"""The champion's place in the model registry, which Evenhand shares with the user and with other tables."""

import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mlflow import MlflowClient, MlflowException
from mlflow.entities import Run
from mlflow.entities.model_registry import ModelVersion, RegisteredModel

from evenhand.files import read_json
from evenhand.project.tracking.connection import numbered
from evenhand.project.tracking.records import IDENTITY_TAG, ComparisonRecord, Problem
from evenhand.scoring.metrics import direction

ALIAS = "champion"
OWN_TAG = "evenhand.problem"


def register(client: MlflowClient, run: Run, comparison: ComparisonRecord) -> str:
    """Adds the run's champion as a version, decides on the alias, and says what was done."""
    entry, run_id = _entry_for(client, comparison), run.info.run_id
    version = next(iter(client.search_model_versions(f"name = '{entry.name}' AND run_id = '{run_id}'")), None)
    version = version or client.create_model_version(
        entry.name, f"{run.info.artifact_uri}/champion", run_id, description=comparison.parent.tags["champion"]
    )
    holder = client.get_model_version(entry.name, entry.aliases[ALIAS]) if ALIAS in entry.aliases else None
    added = f"version {version.version} of {entry.name}"
    if holder and holder.run_id == run_id:
        return f"{added}, which is already models:/{entry.name}@{ALIAS}"
    if objection := _objection(client, comparison, holder):
        kept = f"stays with version {holder.version}" if holder else "was not set"
        return f"{added}. The alias {ALIAS} {kept}, as {objection}; registry.promote=always moves it"
    client.set_registered_model_alias(entry.name, ALIAS, version.version)
    replaced = f", in place of version {holder.version}" if holder else ""
    return f"{added} is now models:/{entry.name}@{ALIAS}{replaced}"


def _entry_for(client: MlflowClient, comparison: ComparisonRecord) -> RegisteredModel:
    """The one that the user named, or else the first under the table's name that is free or for the same problem."""
    named = comparison.registry.name
    for name in numbered(named or re.sub(r"""[/\\:%'"@]""", "_", comparison.data_name)):
        entry = _if_present(client.get_registered_model, name)
        if entry is None:
            client.create_registered_model(name, {OWN_TAG: comparison.problem.target})
            entry = client.get_registered_model(name)
        if named or _is_for(client, entry, comparison.problem):
            return entry
    raise AssertionError


def _if_present(get: Callable[[str], Any], name: str) -> Any:
    try:
        return get(name)
    except MlflowException as error:
        if error.error_code != "RESOURCE_DOES_NOT_EXIST":
            raise
        return None


def _is_for(client: MlflowClient, entry: RegisteredModel, problem: Problem) -> bool:
    oldest = client.search_model_versions(f"name = '{entry.name}'", max_results=1, order_by=["version_number ASC"])
    return bool(_run_on(client, oldest[0], problem)) if oldest else entry.tags.get(OWN_TAG) == problem.target


def _run_on(client: MlflowClient, version: ModelVersion, problem: Problem) -> Run | None:
    """The comparison that a version came from, if it is Evenhand's and was about the same problem."""
    run = _if_present(client.get_run, version.run_id) if version.run_id else None
    if run is None or IDENTITY_TAG not in run.data.tags:
        return None
    if "data.json" not in [file.path for file in client.list_artifacts(run.info.run_id)]:
        return None
    with tempfile.TemporaryDirectory() as folder:
        theirs = Problem.of(read_json(Path(client.download_artifacts(run.info.run_id, "data.json", folder))))
    return run if problem.is_like(theirs) else None


def _objection(client: MlflowClient, comparison: ComparisonRecord, holder: ModelVersion | None) -> str | None:
    """Why the alias should not move to this champion."""
    if comparison.registry.promote != "auto":
        return "registry.promote is never" if comparison.registry.promote == "never" else None
    if comparison.is_trial:
        return "this run is a sweep's job or a queued or temporary experiment"
    if not comparison.beats_chance:
        return "this champion does no better than chance"
    if holder is None:
        return None
    run = _run_on(client, holder, comparison.problem)
    return _shortfall(comparison, run) if run else "that version is not Evenhand's model for this problem"


def _shortfall(comparison: ComparisonRecord, holder: Run) -> str | None:
    """Clearly worse: the whole interval of the expected score lies short of the holder's."""
    ours, theirs, metric = comparison.parent, holder.data, comparison.metric
    scale = {"cost": "costs", "fbeta_macro": "beta", "fbeta_weighted": "beta"}.get(metric, "")
    if f"expected_{metric}" not in theirs.metrics or ours.params.get(scale) != theirs.params.get(scale):
        metric = "f1_macro"
    key, sign = f"expected_{metric}", direction(metric)
    if max(sign * ours.metrics[key + end] for end in ("_low", "_high")) >= sign * theirs.metrics[key]:
        return None
    return (
        f"this champion is clearly worse (expected {metric} {ours.metrics[key]:.3f} against {theirs.metrics[key]:.3f})"
    )
