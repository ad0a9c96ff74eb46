"""`preset=quick` and `evenhand predict` on generated tables: 50 columns, 10 classes at 1000:1."""

import argparse
import json
import time

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from harness import EVENHAND, empty_folder, evenhand_run, show, timed
from sklearn.datasets import make_classification
from threadpoolctl import threadpool_limits

from evenhand.champion.store import load_champion

BATCH_ROWS = 50_000


def write_table(rows: int, file) -> None:
    shares = np.geomspace(1000, 1, 10)
    features, labels = make_classification(
        rows, 50, n_informative=20, n_classes=10, weights=list(shares / shares.sum()), flip_y=0, class_sep=1.5,
        random_state=0,
    )  # fmt: skip
    columns = {f"x{number}": column for number, column in enumerate(features.round(4).T)}
    pyarrow.csv.write_csv(pa.table(columns | {"label": np.char.add("c", labels.astype(str))}), file)


def bare_prediction_seconds(folder) -> float:
    """Reading with pandas, and the loaded model's own calls: no start-up, no checks, nothing written."""
    champion = load_champion(folder / "out" / "models" / "champion").champion
    started = time.perf_counter()
    table = pd.read_csv(folder / "table.csv")
    with threadpool_limits(1):
        for start in range(0, len(table), BATCH_ROWS):
            champion.decide(champion.probabilities(table[start : start + BATCH_ROWS]))
    return time.perf_counter() - started


def measure(rows: int) -> dict:
    with empty_folder() as folder:
        write_table(rows, folder / "table.csv")
        run = evenhand_run(folder / "table.csv", "preset=quick", cwd=folder, watch_memory=True)
        reports = {name: json.loads((folder / f"out/reports/{name}.json").read_bytes()) for name in ("run", "metrics")}
        print(rows, reports["run"]["seconds"], reports["metrics"]["champion"]["name"], flush=True)
        command = EVENHAND, "predict", "out/models/champion", "table.csv", "--out", "predictions.csv"
        predict, bare = timed(*command, cwd=folder, watch_memory=True), bare_prediction_seconds(folder)
    figures = {"run_s": run.wall, "run_gb": run.peak_gb, "test_f1": reports["metrics"]["champion"]["test"]["f1_macro"]}
    return figures | {"predict_s": predict.wall, "predict_gb": predict.peak_gb, "bare_s": bare}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", type=int, default=[100_000, 1_000_000])
    show(pd.DataFrame({rows: measure(rows) for rows in parser.parse_args().rows}).T)
