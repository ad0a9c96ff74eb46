"""A saved view for the MLflow UI, so that a review needs no set-up. The UI keeps its views in experiment tags."""

import json
import time

from mlflow import MlflowClient
from mlflow.entities import Run

from evenhand.project.tracking.records import ComparisonRecord

VIEW_TAG = "mlflow.sharedViewState."
ALL_TABLES = "leaderboard"  # the one view that 0.1.0 saved
COLUMNS = ("metrics.`f1_macro`", "metrics.`f1_weighted`", "metrics.`recall_macro`", "params.`family`", "tags.`data`")


def save_view(client: MlflowClient, experiment: str, comparison: ComparisonRecord) -> None:
    """One for each table and label, since scores on different rows cannot be ranked together."""
    saved, table = client.get_experiment(experiment).tags, comparison.parent.tags["table"]
    if VIEW_TAG + ALL_TABLES in saved:
        client.delete_experiment_tag(experiment, VIEW_TAG + ALL_TABLES)
    if VIEW_TAG + table not in saved:
        name = f"Leaderboard: {comparison.problem.target[:60]} in {comparison.data_name[:60]} ({table[:6]})"
        view = {"name": name, "createdAt": int(time.time() * 1000), "state": json.dumps(_state(table))}
        client.set_experiment_tag(experiment, VIEW_TAG + table, json.dumps(view))


def view_address(run: Run) -> str:
    """What follows the server's address, to show the table that a run was about."""
    key = run.data.tags.get("table", ALL_TABLES)
    return f"#/experiments/{run.info.experiment_id}/runs?workflowType=machine_learning&viewStateShareKey={key}"


def _state(table: str) -> dict[str, object]:
    scatter = {
        "type": "SCATTER",
        "uuid": "macro-against-weighted",
        "metricSectionId": "averages",
        "xaxis": {"key": "f1_weighted", "type": "METRIC"},
        "yaxis": {"key": "f1_macro", "type": "METRIC"},
        "runsCountToCompare": 100,
    }
    return {
        "searchFilter": f"tags.kind = 'cell' and tags.status = 'ok' and tags.`table` = '{table}'",
        "orderByKey": "metrics.`f1_macro`",
        "orderByAsc": False,
        "selectedColumns": COLUMNS,
        "runsHiddenMode": "SHOW_ALL",
        "compareRunCharts": [scatter],
        "compareRunSections": [{"uuid": "averages", "name": "Macro against weighted", "display": True, "columns": 1}],
        "isAccordionReordered": True,
    }
