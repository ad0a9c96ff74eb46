"""Turns a run's saved results into what MLflow is to hold."""

import csv
import hashlib
import io
import json
import os
import re
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from evenhand.runtime.files import escape_formulas, read_csv, read_json
from evenhand.runtime.paths import Paths
from evenhand.runtime.tracking.recorder import Comparison, RunRecord
from evenhand.settings import Execution, Settings

# Named one by one: whatever else the user keeps in reports/ must not be sent to a server.
REPORTS = (
    "report.html",
    "report.md",
    "figures",
    "leaderboard.csv",
    "per_class.csv",
    "metrics.json",
    "data.json",
    "run.json",
)
CLASS_MEASURES = ("precision", "recall", "f1")
SPELLED = str.maketrans({">": "gt_", "<": "lt_", "=": "eq_", "+": "plus", "%": "pct"})
LONGEST_NAME, LONGEST_VALUE = 200, 4000


def read_leaderboard(paths: Paths) -> pd.DataFrame:
    return read_csv(paths.reports / "leaderboard.csv", text=("model", "remedy", "family", "status", "note"))


def describe(settings: Settings, paths: Paths, execution: Execution) -> Comparison:
    """Needs the results of every stage up to the champion's, but not the report."""
    data = read_json(paths.prepared / "data.json")
    champion = read_json(paths.reports / "metrics.json")["champion"]
    scores = read_json(paths.verdict / "verdict.json")["scores"]
    shared = {"data": data["name"], "data_hash": data["digest"]} | _provenance(paths, execution)
    varied = ", ".join(f"{key}={value}" for key, value in execution.varied.items())
    parent = RunRecord(
        name=f"{data['name']}: {varied or champion['name']}"[:LONGEST_NAME],
        tags=shared | {"kind": "comparison", "champion": champion["name"], "command": execution.command},
        params=_params(settings.model_dump(mode="json", exclude={"model", "remedy"}) | execution.varied),
        metrics={
            prefix + name: value
            for part, prefix in (("cv", ""), ("expected", "expected_"), ("test", "test_"))
            for name, value in _numbers(scores[part]).items()
        },
    )
    results = [(paths.reports / name).read_text(encoding="utf-8") for name in ("leaderboard.csv", "metrics.json")]
    content = json.dumps([settings.model_dump(mode="json"), data["digest"], execution.sweep, results], sort_keys=True)
    return Comparison(
        identity=hashlib.sha256(content.encode("utf-8")).hexdigest(),
        parent=parent,
        cells=list(_cells(paths, shared)),
        data_name=data["name"],
        data_digest=data["digest"],
        data_path=settings.data.path,
        sweep=execution.sweep,
        reports=[(paths.reports / name).resolve() for name in REPORTS],
        champion=paths.champion.resolve(),
        moves_alias=execution.sweep is None and "/.dvc/tmp/exps/" not in paths.root.resolve().as_posix(),
    )


def safe_names(names: Iterable[str]) -> dict[str, str]:
    """A distinct name that MLflow accepts for each of the user's; one bad name would lose a whole batch."""
    safe: dict[str, str] = {}
    taken: set[str] = set()
    for name in names:
        stem = re.sub(r"[^\w.\- ]|^\.|\.$", "_", name.translate(SPELLED)[:LONGEST_NAME]) or "_"
        candidate, number = stem, 1
        while candidate.casefold() in taken:
            number += 1
            candidate = f"{stem}_{number}"
        taken.add(candidate.casefold())
        safe[name] = candidate
    return safe


def _cells(paths: Paths, shared: dict[str, str]) -> Iterator[RunRecord]:
    grid = read_json(paths.scores / "cells.json")
    parameters = {(cell["model"], cell["remedy"]): cell.get("parameters") or {} for cell in grid["cells"]}
    confusions = read_json(paths.evaluation / "confusions.json")
    by_class = _class_metrics(paths, grid["classes"])
    labels = list(escape_formulas(pd.DataFrame({"label": grid["classes"]}))["label"])
    # Worst first: the UI lists the newest run at the top.
    for row in reversed(read_leaderboard(paths).to_dict("records")):
        model, remedy = cell = row["model"], row["remedy"]
        names = {key: row[key] for key in ("model", "remedy", "family")}
        remarks = {"mlflow.note.content": row["note"][:LONGEST_VALUE]} if row["note"] else {}
        matrix = confusions.get(f"{model}+{remedy}")
        yield RunRecord(
            name=f"{model} + {remedy}",
            tags=shared | names | remarks | {"kind": "cell", "status": row["status"]},
            params=_params(names | {model: parameters.get(cell, {})}),
            metrics=_numbers(row) | by_class.get(cell, {}) if row["status"] == "ok" else {},
            texts={"confusion_matrix.csv": _matrix_text(labels, matrix)} if matrix else {},
            status="FAILED" if row["status"] == "failed" else "FINISHED",
        )


def _class_metrics(paths: Paths, classes: list[str]) -> dict[tuple[str, str], dict[str, float]]:
    names = safe_names(classes)
    metrics: dict[tuple[str, str], dict[str, float]] = {}
    for row in read_csv(paths.reports / "per_class.csv", text=("model", "remedy", "class")).to_dict("records"):
        scores = {f"class_{measure}/{names[row['class']]}": row[measure] for measure in CLASS_MEASURES}
        metrics.setdefault((row["model"], row["remedy"]), {}).update(_numbers(scores))
    return metrics


def _matrix_text(labels: list[str], matrix: list[list[int]]) -> str:
    text = io.StringIO()
    rows = [[label, *counts] for label, counts in zip(labels, matrix, strict=True)]
    csv.writer(text, lineterminator="\n").writerows([["truth \\ predicted", *labels], *rows])
    return text.getvalue()


def _numbers(values: Mapping[Any, Any]) -> dict[str, float]:
    return {name: float(value) for name, value in values.items() if isinstance(value, int | float) and pd.notna(value)}


def _params(values: Mapping[str, Any]) -> dict[str, str]:
    flat = dict(_flatten(values))
    return {name: flat[key][:LONGEST_VALUE] for key, name in safe_names(flat).items()}


def _flatten(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _provenance(paths: Paths, execution: Execution) -> dict[str, str]:
    tags = {
        "mlflow.source.git.commit": os.environ.get("DVC_EXP_BASELINE_REV") or _git_commit(paths.home),
        "dvc_experiment": os.environ.get("DVC_EXP_NAME"),
        "sweep": execution.sweep,
    }
    return {name: value for name, value in tags.items() if value}


def _git_commit(folder: Path) -> str | None:
    with suppress(OSError, subprocess.CalledProcessError):  # no git, no repository or no commit yet
        command = ["git", "rev-parse", "--verify", "HEAD"]
        return subprocess.check_output(command, cwd=folder, stderr=subprocess.DEVNULL, encoding="ascii").strip()
    return None
