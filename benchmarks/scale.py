"""Generated tables at the limits: many rows, many columns and many classes.

rows:    `preset=quick` and `evenhand predict` on 1,000,000 rows of 50 columns and 10 classes at 1000:1
columns: one cell on 200 rows of 20,000 columns
classes: one cell on 20,000 rows of 20 columns and 1,000 classes
--old also runs the last two with another release.
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from harness import EVENHAND, empty_folder, evenhand_run, show, timed
from sklearn.datasets import make_classification
from threadpoolctl import threadpool_limits

from evenhand.champion.store import load_champion

BATCH_ROWS = 50_000
ONE_CELL = "models=softmax", "remedies=none"


def many_rows() -> tuple[np.ndarray, np.ndarray]:
    shares = np.geomspace(1000, 1, 10)
    return make_classification(
        1_000_000, 50, n_informative=20, n_classes=10, weights=list(shares / shares.sum()), flip_y=0, class_sep=1.5,
        random_state=0,
    )  # fmt: skip


def many_columns() -> tuple[np.ndarray, np.ndarray]:
    return make_classification(200, 20_000, n_informative=20, n_classes=3, weights=[0.7, 0.2, 0.1], random_state=0)


def many_classes() -> tuple[np.ndarray, np.ndarray]:
    random, shares = np.random.default_rng(0), np.geomspace(10, 1, 1000)
    labels = random.permutation([*np.repeat(np.arange(1000), 8), *random.choice(1000, 12_000, p=shares / shares.sum())])
    return random.normal(size=(1000, 20))[labels] + random.normal(size=(len(labels), 20)), labels


def write_table(features: np.ndarray, labels: np.ndarray, file: Path) -> None:
    columns = {f"x{number}": column for number, column in enumerate(features.round(4).T)}
    pyarrow.csv.write_csv(pa.table(columns | {"label": np.char.add("c", labels.astype(str))}), file)


def run(table: tuple[np.ndarray, np.ndarray], folder: Path, *overrides: str, env: dict | None = None) -> dict:
    write_table(*table, folder / "table.csv")
    usage = evenhand_run(folder / "table.csv", *overrides, cwd=folder, watch_memory=True, env=env)
    champion = json.loads((folder / "out/reports/metrics.json").read_bytes())["champion"]
    return {"run_s": usage.wall, "cpu_s": usage.cpu, "run_gb": usage.peak_gb, "test_f1": champion["test"]["f1_macro"]}


def predict(folder: Path) -> dict:
    """`bare_s` is pandas and the loaded model's own calls: no start-up, no checks, nothing written."""
    command = EVENHAND, "predict", "out/models/champion", "table.csv", "--out", "predictions.csv"
    usage, champion = timed(*command, cwd=folder, watch_memory=True), load_champion(folder / command[2]).champion
    started = time.perf_counter()
    table = pd.read_csv(folder / "table.csv")
    with threadpool_limits(1):
        for start in range(0, len(table), BATCH_ROWS):
            champion.decide(champion.probabilities(table[start : start + BATCH_ROWS]))
    return {"predict_s": usage.wall, "predict_gb": usage.peak_gb, "bare_s": time.perf_counter() - started}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--parts", nargs="+", choices=["rows", "columns", "classes"])
    parser.add_argument("--old", type=Path, help="the src/ folder of another release")
    arguments, figures = parser.parse_args(), {}
    releases = {"this": {}} | ({"old": {"PYTHONPATH": str(arguments.old.resolve())}} if arguments.old else {})
    for part in arguments.parts or ["rows", "columns", "classes"]:
        for release, env in releases.items():
            with empty_folder() as folder:
                if part != "rows":
                    table = many_columns() if part == "columns" else many_classes()
                    figures[part, release] = run(table, folder, *ONE_CELL, env=env)
                elif not env:
                    figures[part, release] = run(many_rows(), folder, "preset=quick") | predict(folder)
    show(pd.DataFrame(figures).T)


if __name__ == "__main__":
    main()
