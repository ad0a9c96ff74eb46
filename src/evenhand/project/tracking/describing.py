"""Turns a comparison into what MLflow is to hold."""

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

from evenhand.comparison import Comparison
from evenhand.files import escape_formulas
from evenhand.project.paths import REPORTS, Paths
from evenhand.project.tracking.records import ComparisonRecord, Problem, RunRecord
from evenhand.settings import Execution

CLASS_MEASURES = ("precision", "recall", "f1")
SPELLED = str.maketrans({">": "gt_", "<": "lt_", "=": "eq_", "+": "plus", "%": "pct"})
LONGEST_NAME, LONGEST_VALUE = 200, 4000


def describe(comparison: Comparison, paths: Paths, execution: Execution) -> ComparisonRecord:
    """`paths` is where the comparison's outputs are, or will be."""
    settings, prepared, verdict = comparison.settings, comparison.prepared, comparison.verdict
    table = _digest([prepared.digest, prepared.schema.target])[:12]
    shared = {"data": prepared.name, "data_hash": prepared.digest, "table": table} | _provenance(execution)
    varied = ", ".join(f"{key}={value}" for key, value in execution.varied.items())
    given = settings.model_dump(mode="json", exclude={"registry"})  # promoting a champion is no new comparison
    parent = RunRecord(
        name=f"{prepared.name}: {varied or verdict.name}"[:LONGEST_NAME],
        tags=shared | {"kind": "comparison", "champion": verdict.name, "command": execution.command[:LONGEST_VALUE]},
        params=_params({key: given[key] for key in given if key not in ("model", "remedy")} | execution.varied),
        metrics={
            ("" if part == "cv" else f"{part}_") + name: value
            for part, scores in verdict.scores.items()
            for name, value in _numbers(scores).items()
        },
    )
    results = [comparison.evaluation.leaderboard.to_csv(), verdict.metrics]
    return ComparisonRecord(
        identity=_digest([given, prepared.digest, execution.sweep, results]),
        parent=parent,
        cells=list(_cells(comparison, shared)),
        data_name=prepared.name,
        data_digest=prepared.digest,
        data_path=settings.data.path,
        problem=Problem.of(comparison.about_data()),
        metric=settings.metric,
        beats_chance=verdict.beats_chance,
        sweep=execution.sweep,
        is_trial=execution.sweep is not None or "/.dvc/tmp/exps/" in paths.root.resolve().as_posix(),
        registry=settings.registry,
        # Named one by one: neither the user's own files nor those with a line for each row may go to a server.
        reports=[(paths.reports / name).resolve() for name in (*REPORTS, "figures") if not name.endswith(".parquet")],
        champion=paths.champion.resolve(),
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


def _cells(comparison: Comparison, shared: dict[str, str]) -> Iterator[RunRecord]:
    cells = {(cell.model, cell.remedy): cell for cell in comparison.grid.cells}
    evaluation, classes = comparison.evaluation, comparison.prepared.table.classes
    by_class = _class_metrics(evaluation.per_class, classes)
    labels = list(escape_formulas(pd.DataFrame({"label": classes}))["label"])
    # Worst first: the UI lists the newest run at the top.
    for row in reversed(evaluation.leaderboard.to_dict("records")):
        model, remedy = cell = row["model"], row["remedy"]
        names = {key: row[key] for key in ("model", "remedy", "family")}
        remarks = {"mlflow.note.content": row["note"][:LONGEST_VALUE]} if row["note"] else {}
        matrix = evaluation.confusions.get(cells[cell].name)
        yield RunRecord(
            name=f"{model} + {remedy}",
            tags=shared | names | remarks | {"kind": "cell", "status": row["status"]},
            params=_params(names | {model: cells[cell].parameters}),
            metrics=_numbers(row) | by_class.get(cell, {}) if row["status"] == "ok" else {},
            texts={"confusion_matrix.csv": _matrix_text(labels, matrix.tolist())} if matrix is not None else {},
            status="FAILED" if row["status"] == "failed" else "FINISHED",
        )


def _class_metrics(per_class: pd.DataFrame, classes: list[str]) -> dict[tuple[str, str], dict[str, float]]:
    names = safe_names(classes)
    metrics: dict[tuple[str, str], dict[str, float]] = {}
    for row in per_class.to_dict("records"):
        scores = {f"class_{measure}/{names[row['class']]}": row[measure] for measure in CLASS_MEASURES}
        metrics.setdefault((row["model"], row["remedy"]), {}).update(_numbers(scores))
    return metrics


def _matrix_text(labels: list[str], matrix: list[list[int]]) -> str:
    text = io.StringIO()
    rows = [[label, *counts] for label, counts in zip(labels, matrix, strict=True)]
    csv.writer(text, lineterminator="\n").writerows([["truth \\ predicted", *labels], *rows])
    return text.getvalue()


def _digest(content: list[Any]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode("utf-8")).hexdigest()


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


def _provenance(execution: Execution) -> dict[str, str]:
    tags = {
        "mlflow.source.git.commit": os.environ.get("DVC_EXP_BASELINE_REV") or _git_commit(execution.home),
        "dvc_experiment": os.environ.get("DVC_EXP_NAME"),
        "sweep": execution.sweep,
    }
    return {name: value for name, value in tags.items() if value}


def _git_commit(folder: Path) -> str | None:
    with suppress(OSError, subprocess.CalledProcessError):  # no git, no repository or no commit yet
        command = ["git", "rev-parse", "--verify", "HEAD"]
        return subprocess.check_output(command, cwd=folder, stderr=subprocess.DEVNULL, encoding="ascii").strip()
    return None
