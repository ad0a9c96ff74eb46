"""What the benchmarks share: finding tables, and timing whole processes."""

import argparse
import contextlib
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import psutil

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parent / "data" / "raw"
EVENHAND = Path(sys.executable).with_name("evenhand")


@dataclass(frozen=True)
class Usage:
    wall: float
    cpu: float
    peak_gb: float


def table_arguments(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "folder", nargs="?", type=Path, default=EXAMPLES, help="CSV files whose last column is the label"
    )
    parser.add_argument("--only", nargs="+", metavar="NAME", help="these tables of the folder")
    return parser


def tables(arguments: argparse.Namespace) -> dict[str, Path]:
    found = {path.name.split(".")[0]: path.resolve() for path in sorted(arguments.folder.glob("*.csv*"))}
    return {name: found[name] for name in arguments.only or found if name != "index"}


@contextlib.contextmanager
def empty_folder():
    """A working directory with no fit cache and no MLflow store, so that a run in it is cold."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def timed(*command, cwd: Path, watch_memory: bool = False, env: dict | None = None) -> Usage:
    """Wall time, CPU time with children, and if asked the peak memory of the process tree (PSS; Linux only)."""
    environment = os.environ | {"PATH": f"{EVENHAND.parent}{os.pathsep}{os.environ['PATH']}"} | (env or {})
    before, started, peak = os.times(), time.perf_counter(), 0
    with (cwd / "log.txt").open("wb") as log:
        process = psutil.Popen([str(part) for part in command], cwd=cwd, stdout=log, stderr=log, env=environment)
        while watch_memory and process.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_full_info().pss for member in family))
            time.sleep(0.25)
        if process.wait():
            print((cwd / "log.txt").read_text(encoding="utf-8")[-3000:], file=sys.stderr)
            raise subprocess.CalledProcessError(process.returncode, command)
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Usage(time.perf_counter() - started, cpu, peak / 1e9)


def evenhand_run(table: Path, *overrides: str, cwd: Path, **options) -> Usage:
    return timed(EVENHAND, "run", f"data.path={table}", "out=out", *overrides, cwd=cwd, **options)


def leaderboard(folder: Path) -> pd.DataFrame:
    return pd.read_csv(folder / "out" / "reports" / "leaderboard.csv")


def show(frame: pd.DataFrame | pd.Series) -> None:
    print(frame.round(4).to_string(), end="\n\n", flush=True)
