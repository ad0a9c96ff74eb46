"""A preset through each way of running it, against a cold `evenhand run` of the same table.

`python` is a script that calls `compare`, with and without `save`;
`metric` changes the metric after a cold run; `dvc` is a cold and then a second `dvc repro` of a new project;
`dask` uses two local Dask workers, and checks that the leaderboard is the same.
"""

import json
import re
import sys
from pathlib import Path

import pandas as pd
from harness import EVENHAND, empty_folder, evenhand_run, leaderboard, show, table_arguments, tables, timed

WAYS = ["python", "metric", "dvc", "dask"]
COMPARE = "import sys, evenhand; result = evenhand.compare(sys.argv[1], preset=sys.argv[2], jobs=2)"


def measure(table: Path, ways: list[str], preset: str) -> dict:
    settings = "jobs=2", f"preset={preset}"
    with empty_folder() as folder:
        figures, board = {"cold_s": evenhand_run(table, *settings, cwd=folder).wall}, leaderboard(folder)
        figures["report_s"] = json.loads((folder / "out/reports/run.json").read_bytes())["seconds"]["report"]
        if "metric" in ways:
            figures["new_metric_s"] = evenhand_run(table, *settings, "metric=mcc", cwd=folder).wall
    for name, script in {"compare_s": COMPARE, "and_save_s": f"{COMPARE}; result.save('out')"}.items():
        if "python" in ways:
            with empty_folder() as folder:
                figures[name] = timed(sys.executable, "-c", script, table, preset, cwd=folder).wall
    if "dask" in ways:
        with empty_folder() as folder:
            figures["dask_s"] = evenhand_run(table, *settings, "engine=dask", cwd=folder).wall
            pd.testing.assert_frame_equal(leaderboard(folder), board, check_exact=True)
    if "dvc" in ways:
        with empty_folder() as folder:
            timed(EVENHAND, "init", "project", "--data", table, cwd=folder)
            params = folder / "project" / "params.yaml"
            params.write_text(re.sub("(?m)^preset:.*", f"preset: {preset}", params.read_text("utf-8")), "utf-8")
            for name in ("dvc_cold_s", "dvc_again_s"):
                figures[name] = timed(EVENHAND.with_name("dvc"), "repro", cwd=folder / "project").wall
    return figures


if __name__ == "__main__":
    parser = table_arguments(__doc__)
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=WAYS)
    parser.add_argument("--preset", default="default")
    arguments = parser.parse_args()
    figures = {name: measure(table, arguments.ways, arguments.preset) for name, table in tables(arguments).items()}
    show(pd.DataFrame(figures).T)
