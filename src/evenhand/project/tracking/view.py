"""A saved view for the MLflow UI, so that a review needs no set-up. The UI keeps its views in experiment tags."""

import json

KEY = "leaderboard"
COLUMNS = ("metrics.`f1_macro`", "metrics.`f1_weighted`", "metrics.`recall_macro`", "params.`family`", "tags.`data`")


def view_tags(milliseconds: int) -> dict[str, str]:
    scatter = {
        "type": "SCATTER",
        "uuid": "macro-against-weighted",
        "metricSectionId": "averages",
        "xaxis": {"key": "f1_weighted", "type": "METRIC"},
        "yaxis": {"key": "f1_macro", "type": "METRIC"},
        "runsCountToCompare": 100,
    }
    state = {
        "searchFilter": "tags.kind = 'cell' and tags.status = 'ok'",
        "orderByKey": "metrics.`f1_macro`",
        "orderByAsc": False,
        "selectedColumns": COLUMNS,
        "runsHiddenMode": "SHOW_ALL",
        "compareRunCharts": [scatter],
        "compareRunSections": [{"uuid": "averages", "name": "Macro against weighted", "display": True, "columns": 1}],
        "isAccordionReordered": True,
    }
    view = {"name": "Leaderboard", "createdAt": milliseconds, "state": json.dumps(state)}
    return {f"mlflow.sharedViewState.{KEY}": json.dumps(view), "mlflow.experimentKind": "custom_model_development"}


def view_address(experiment_id: str) -> str:
    """What follows the server's address."""
    return f"#/experiments/{experiment_id}/runs?workflowType=machine_learning&viewStateShareKey={KEY}"
