"""A cold `evenhand run`, with report, tracking and champion, against plain_grid.py on the same cells and folds.

--ablate also runs Evenhand with the baseline's learner settings, without and then with oneDAL, to show what gains what.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from harness import HERE, empty_folder, evenhand_run, leaderboard, show, table_arguments, tables, timed
from plain_grid import MODELS, REMEDIES

GRID = [f"models=[{','.join(MODELS)}]", f"remedies=[{','.join(REMEDIES)}]"]
GRID += ["model.ovr_hinge.loss=squared_hinge", "model.ovr_hinge.tol=0.01"]  # what the baseline's LinearSVC minimises
GRID += ["data.independent=true"]
LIBRARY_DEFAULTS = {
    "softmax": {"max_iter": 1000, "tol": 1e-4},
    "ovr_logistic.estimator": {"max_iter": 1000, "tol": 1e-4},
    "ovo_logistic.estimator": {"max_iter": 1000, "tol": 1e-4},
    "ovr_hinge": {"tol": 1e-4},
    "bagging": {"n_estimators": 50},
    "random_forest": {"n_estimators": 100},
    "extra_trees": {"n_estimators": 100, "max_features": "sqrt"},
    "adaboost": {"n_estimators": 50, "learning_rate": 1.0, "estimator.max_depth": 3, "estimator.rows": 10**9},
    "hist_boosting": {"max_iter": 100, "learning_rate": 0.1, "max_leaf_nodes": 31, "max_bins": 255},
    "xgboost": {"n_estimators": 100, "max_depth": 6, "learning_rate": 0.3, "colsample_bynode": 1.0},
}
AS_BASELINE = [
    *(f"model.{model}.{key}={value}" for model, values in LIBRARY_DEFAULTS.items() for key, value in values.items()),
]


def compare(table: Path) -> tuple[dict, pd.DataFrame]:
    with empty_folder() as folder:
        ours = evenhand_run(table, *GRID, cwd=folder)
        folds = folder / "out" / "reports" / "predictions.parquet"
        plain = timed(sys.executable, HERE / "plain_grid.py", table, "plain.csv", folds, cwd=folder)
        cells = pd.read_csv(folder / "plain.csv").merge(
            leaderboard(folder), on=["model", "remedy"], suffixes=("_0", "")
        )
    if cells.f1_macro.isna().any():
        raise RuntimeError(f"Evenhand did not score every cell of {table.name}")
    gains = (cells.f1_macro - cells.f1_macro_0).groupby(cells.model)
    summary = {"plain_s": plain.wall, "evenhand_s": ours.wall, "ratio": plain.wall / ours.wall}
    return summary | {"f1_gain": (cells.f1_macro - cells.f1_macro_0).mean()}, gains.mean()


def ablate(table: Path) -> dict:
    seconds = {}
    for name, accelerate in (("shared_work_s", "0"), ("with_onedal_s", "1")):
        with empty_folder() as folder:
            seconds[name] = evenhand_run(
                table, *GRID, *AS_BASELINE, cwd=folder, env={"EVENHAND_ONEDAL": accelerate}
            ).wall
    return seconds


def main() -> None:
    parser = table_arguments(__doc__)
    parser.add_argument("--ablate", nargs="*", metavar="NAME", help="on these tables, or on all")
    arguments = parser.parse_args()
    summaries, gains = {}, {}
    for name, table in tables(arguments).items():
        summaries[name], gains[name] = compare(table)
        if arguments.ablate == [] or name in (arguments.ablate or []):
            summaries[name] |= ablate(table)
        print(name, summaries[name], file=sys.stderr)
    results = pd.DataFrame(summaries).T
    show(results)
    print("Macro-F1 above the baseline's, by model:")
    show(pd.DataFrame(gains))
    print(f"Geometric mean of the ratios: {np.exp(np.log(results.ratio).mean()):.2f}")


if __name__ == "__main__":
    main()
