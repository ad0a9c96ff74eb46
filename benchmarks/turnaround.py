"""The default grid through each way of running it, against a cold `evenhand run` of the same table.

`metric` changes the metric after a cold run; `dvc` is a cold and then a second `dvc repro` of a new project;
`dask` uses two local Dask workers, and checks that the leaderboard is the same.
"""

import json
from pathlib import Path

import pandas as pd
from harness import EVENHAND, empty_folder, evenhand_run, leaderboard, show, table_arguments, tables, timed


def measure(table: Path, ways: list[str]) -> dict:
    with empty_folder() as folder:
        figures, board = {"cold_s": evenhand_run(table, "jobs=2", cwd=folder).wall}, leaderboard(folder)
        figures["report_s"] = json.loads((folder / "out/reports/run.json").read_bytes())["seconds"]["report"]
        if "metric" in ways:
            figures["new_metric_s"] = evenhand_run(table, "jobs=2", "metric=mcc", cwd=folder).wall
    if "dask" in ways:
        with empty_folder() as folder:
            figures["dask_s"] = evenhand_run(table, "jobs=2", "engine=dask", cwd=folder).wall
            pd.testing.assert_frame_equal(leaderboard(folder), board, check_exact=True)
    if "dvc" in ways:
        with empty_folder() as folder:
            timed(EVENHAND, "init", "project", "--data", table, cwd=folder)
            for name in ("dvc_cold_s", "dvc_again_s"):
                figures[name] = timed(EVENHAND.with_name("dvc"), "repro", cwd=folder / "project").wall
    return figures


if __name__ == "__main__":
    parser = table_arguments(__doc__)
    parser.add_argument("--ways", nargs="+", choices=["metric", "dvc", "dask"], default=["metric", "dvc", "dask"])
    arguments = parser.parse_args()
    show(pd.DataFrame({name: measure(table, arguments.ways) for name, table in tables(arguments).items()}).T)
