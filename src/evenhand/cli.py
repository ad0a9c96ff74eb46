"""The `evenhand` command. Each subcommand imports what it needs, so that `--help` is instant."""

import argparse
import errno
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from evenhand.errors import UserError
from evenhand.runtime.process import import_from, use_one_thread
from evenhand.runtime.project import Project


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _parser()
    options, rest = parser.parse_known_args(arguments)
    if rest and ("settings" not in options or any(word.startswith("-") for word in rest)):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    if rest:  # argparse stops collecting settings at an option, as in `run seed=1,2 -m out=sweep`
        options.settings += rest
    try:
        options.action(options)
    except UserError as error:
        return _fail(str(error), 2)
    except KeyboardInterrupt:
        return _fail("Interrupted. Finished fits are kept, and the next run reuses them.", 130)
    except OSError as error:
        if error.errno == errno.ENOSPC:
            return _fail("The disk is full. Free some space and run again; finished fits are kept.", 1)
        raise
    return 0


def _fail(message: str, status: int) -> int:
    print(f"evenhand: {message}", file=sys.stderr)
    return status


def _run(options: argparse.Namespace) -> None:
    use_one_thread()
    from evenhand.runtime.request import read_arguments, resolve
    from evenhand.stages.comparison import compare

    project = Project.around(Path.cwd())
    command = shlex.join(["evenhand", "run", *options.settings])
    compare(resolve(project, read_arguments(options.settings), command), project)


def _predict(options: argparse.Namespace) -> None:
    from evenhand.stages import predict

    import_from(Project.around(Path.cwd()).root, Path.cwd())
    predict.run(options.model_dir, options.file, options.out, options.keep, options.sheet, options.trust)


def _ui(options: argparse.Namespace) -> None:
    from evenhand.runtime.tracking import open_ui

    open_ui(Project.around(Path.cwd()).root, options.port)


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="evenhand", description="Compare classifiers and remedies for class imbalance on your own table."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    run = commands.add_parser("run", help="run the whole comparison in one process")
    run.add_argument("settings", nargs="*", metavar="KEY=VALUE")
    run.set_defaults(action=_run)

    predict = commands.add_parser("predict", help="score a new file with a saved champion")
    predict.add_argument("model_dir", type=_path, metavar="MODEL_DIR", help="such as models/champion")
    predict.add_argument("file", type=_path, metavar="FILE")
    predict.add_argument("--out", type=_path, required=True, help="a .csv or .parquet file to write")
    predict.add_argument("--keep", nargs="+", action="extend", default=[], metavar="COLUMN", help="columns to copy")
    predict.add_argument("--sheet", help="the sheet of a workbook")
    predict.add_argument(
        "--trust", nargs="+", action="extend", default=[], metavar="MODULE.CLASS", help="your own classes in the model"
    )
    predict.set_defaults(action=_predict)

    ui = commands.add_parser("ui", help="open the MLflow UI on this project's runs")
    ui.add_argument("--port", type=int, default=5000)
    ui.set_defaults(action=_ui)
    return parser
