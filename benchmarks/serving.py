"""What a saved champion costs to serve: one row, many rows, loading and size. With --old, beside another release.

Each release trains its own champions. Times are CPU seconds on one core, in a process that only loads and predicts.
"""

import argparse
import json
import resource
import statistics
import sys
import time
from pathlib import Path

import pandas as pd
from harness import EXAMPLES, empty_folder, show, timed

CHAMPIONS = {
    "tree": ["models=[tree]", "remedies=[none]", "model.tree.max_depth=3", "champion=tree+none"],
    "blend": ["models=[softmax,random_forest,extra_trees,xgboost,lightgbm]", "remedies=[none,class_weight]"],
}


def cpu_seconds(work) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def serve(folder: str, table: str, rows: int) -> dict:
    import mlflow.pyfunc

    started = time.process_time()
    model = mlflow.pyfunc.load_model(folder)
    figures = {"load_s": time.process_time() - started}
    features = pd.read_csv(table).iloc[:, :-1]
    singles = [features.iloc[[row]] for row in range(0, len(features), len(features) // 60)]
    figures["one_row_ms"] = 1000 * statistics.median(cpu_seconds(lambda row=row: model.predict(row)) for row in singles)
    many = features.sample(rows, replace=True, random_state=0, ignore_index=True)
    figures["many_rows_s"] = cpu_seconds(lambda: model.predict(many))
    return figures | {"peak_gb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6}


def measure(table: Path, settings: list[str], rows: int, source: Path | None) -> dict:
    env = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MLFLOW_DISABLE_TELEMETRY": "true"}
    env |= {"PYTHONPATH": str(source.resolve())} if source else {}
    with empty_folder() as work:
        run = "run", f"data.path={table}", "out=out", "jobs=1", "split.folds=2", *settings
        timed(sys.executable, "-m", "evenhand", *run, cwd=work, env=env)
        folder = work / "out" / "models" / "champion"
        timed(sys.executable, Path(__file__).resolve(), table, "--rows", rows, "--serve", folder, cwd=work, env=env)
        print(source or "this", json.loads((folder / "champion.json").read_bytes())["name"], flush=True)
        size = sum(file.stat().st_size for file in folder.iterdir())
        return json.loads((work / "figures.json").read_bytes()) | {"size_mb": size / 1e6}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", nargs="?", type=Path, default=EXAMPLES / "page_blocks.csv", help="label last")
    parser.add_argument("--rows", type=int, default=1_000_000, help="how many make the large request")
    parser.add_argument("--old", type=Path, help="the src/ folder of another release")
    parser.add_argument("--serve", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.serve:
        Path("figures.json").write_text(json.dumps(serve(given.serve, given.table, given.rows)), encoding="utf-8")
    else:
        sources = {"this": None} | ({"old": given.old} if given.old else {})
        figures = {
            (name, release): measure(given.table.resolve(), settings, given.rows, source)
            for name, settings in CHAMPIONS.items()
            for release, source in sources.items()
        }
        show(pd.DataFrame(figures).T)
