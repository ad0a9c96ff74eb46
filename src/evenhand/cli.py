"""The `evenhand` command. Each subcommand imports what it needs, so that `--help` is instant."""

import argparse
import errno
import os
import re
import sys
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from evenhand.errors import UserError
from evenhand.project.location import Project
from evenhand.project.process import exit_quickly, import_from, importing, print_any_text, use_one_thread


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _parser()
    options, rest = parser.parse_known_args(arguments)
    if rest and ("settings" not in options or any(word.startswith("-") for word in rest)):
        hint = ". Settings are written as key=value, such as out=results" if "settings" in options else ""
        parser.error(f"unrecognized arguments: {' '.join(rest)}{hint}")
    if rest:  # argparse stops collecting settings at an option, as in `run seed=1,2 -m out=sweep`
        options.settings += rest
    print_any_text()
    exit_quickly()
    try:
        return options.action(options) or 0
    except UserError as error:
        return _fail(str(error), 2)
    except KeyboardInterrupt:
        return _fail("Interrupted. Finished fits are kept, and the next run reuses them.", 130)
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the last flush would complain
        return 141
    except OSError as error:
        if error.errno in (errno.EACCES, errno.EROFS):
            return _fail(f"Cannot use {error.filename}: {error.strerror}. Mend its permissions, or work elsewhere.", 2)
        # NumPy reports a full disk as a short write, with no error number.
        if error.errno in (errno.ENOSPC, errno.EDQUOT) or re.fullmatch(r"\d+ requested and \d+ written", str(error)):
            return _fail("The disk is full. Free some space and run again; finished fits are kept.", 1)
        raise


def _fail(message: str, status: int) -> int:
    print(f"evenhand: {message}", file=sys.stderr)
    return status


def _run(options: argparse.Namespace) -> None:
    use_one_thread()
    project = _project(options)
    if options.cfg:
        from evenhand.project.commands.show import show

        show(project, options.settings, options.cfg, options.package)
    elif options.multirun:
        with importing():
            from evenhand.project.commands.sweep import sweep

        sweep(project, options.settings)
    else:
        with importing():
            from evenhand.project.commands.run import run
            from evenhand.project.configuration.request import read_arguments, resolve

        run(resolve(project, read_arguments(options.settings, project), project.command(options.settings)), project)


def _project(options: argparse.Namespace) -> Project:
    if options.config_dir and not options.config_dir.is_dir():
        raise UserError(f"--config-dir names {options.config_dir}, which is not a folder.")
    return replace(Project.around(Path.cwd()), config_dir=options.config_dir and options.config_dir.resolve())


def _stage(options: argparse.Namespace) -> None:
    use_one_thread()
    from evenhand.project.stages.runner import run_stage

    run_stage(options.name)


def _init(options: argparse.Namespace) -> None:
    with importing():
        from evenhand.project.commands import init

    init.run(options.folder, options.data, options.target, options.sheet, options.settings)


def _predict(options: argparse.Namespace) -> None:
    with importing():
        from evenhand.project.commands import predict

    import_from(Project.around(Path.cwd()).root, Path.cwd())
    predict.run(
        options.model_dir, options.file, options.out, options.keep, options.sheet, options.trust, options.reasons
    )


def _check(options: argparse.Namespace) -> int:
    with importing():
        from evenhand.project.commands import check

    import_from(Project.around(Path.cwd()).root, Path.cwd())
    return check.run(options.model_dir, options.file, options.out, options.against, options.sheet, options.trust)


def _ui(options: argparse.Namespace) -> None:
    from evenhand.project.tracking.ui import open_ui

    open_ui(Project.around(Path.cwd()).root, options.port)


class _HelpWithSettings(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, namespace: argparse.Namespace, *_: Any, **__: Any) -> None:
        from evenhand.project.configuration.keys import DEFAULTS, GROUP_OF
        from evenhand.project.configuration.overrides import as_text

        project = replace(Project.around(Path.cwd()), config_dir=namespace.config_dir)
        print(f"{parser.format_help()}\nsettings, with their defaults:")
        print("\n".join(f"  {key}={as_text(default)}" for key, default in DEFAULTS.items()))
        print("  model.<name>.<parameter>, remedy.<name>.<parameter>\n")
        for key, group in GROUP_OF.items():
            print(textwrap.fill(f"{key}: {', '.join(project.options(group))}", 100, subsequent_indent="  "))
        parser.exit()


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _with_model(command: argparse.ArgumentParser) -> argparse.ArgumentParser:
    command.add_argument("model_dir", type=_path, metavar="MODEL_DIR", help="such as models/champion")
    command.add_argument("file", type=_path, metavar="FILE")
    command.add_argument("--sheet", help="the sheet of a workbook")
    command.add_argument(
        "--trust", nargs="+", action="extend", default=[], metavar="MODULE.CLASS", help="your own classes in the model"
    )
    return command


def _with_settings(command: argparse.ArgumentParser) -> argparse.ArgumentParser:
    command.add_argument("settings", nargs="*", metavar="KEY=VALUE", help="such as data.path=FILE data.target=COLUMN")
    command.add_argument("-m", "--multirun", action="store_true", help="a job for each combination, as in seed=1,2,3")
    command.add_argument("-c", "--cfg", choices=["job", "hydra", "all"], help="show the settings in place of running")
    command.add_argument("-p", "--package", help="with --cfg, show only this part, such as model.xgboost")
    command.add_argument("--resolve", action="store_true", help=argparse.SUPPRESS)  # Hydra's; --cfg always resolves
    command.add_argument(
        "-cd", "--config-dir", type=_path, metavar="DIR", help="a folder laid out as conf/, read first"
    )
    command.add_argument("-h", "--help", action=_HelpWithSettings, nargs=0, help="show this help and every setting")
    return command


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="evenhand", description="Compare classifiers and remedies for class imbalance on your own table."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    run = _with_settings(commands.add_parser("run", help="run the whole comparison in one process", add_help=False))
    run.set_defaults(action=_run)

    init = commands.add_parser("init", help="make a Git and DVC project around your table")
    init.add_argument("folder", type=_path, metavar="DIR")
    init.add_argument("settings", nargs="*", metavar="data.KEY=VALUE", help="such as data.group=patient")
    init.add_argument("--data", type=_path, required=True, metavar="FILE", help="the table, which is copied")
    init.add_argument("--target", metavar="COLUMN", help="the label column (default: the last one)")
    init.add_argument("--sheet", help="the sheet of a workbook")
    init.set_defaults(action=_init)

    stage = commands.add_parser("stage")  # for dvc.yaml, so it has no help and is not listed
    stage.add_argument("name")
    stage.set_defaults(action=_stage)

    predict = _with_model(commands.add_parser("predict", help="score a new file with a saved champion"))
    predict.add_argument("--out", type=_path, required=True, help="a .csv or .parquet file to write")
    predict.add_argument("--keep", nargs="+", action="extend", default=[], metavar="COLUMN", help="columns to copy")
    predict.add_argument("--reasons", type=int, metavar="N", help="add each row's N strongest reasons")
    predict.set_defaults(action=_predict)

    check = _with_model(commands.add_parser("check", help="see whether a new file has drifted and the scores hold"))
    check.add_argument("--out", type=_path, required=True, metavar="DIR", help="a folder for check.html and check.json")
    check.add_argument("--against", type=_path, metavar="OTHER_MODEL_DIR", help="a champion to compare on these rows")
    check.set_defaults(action=_check)

    ui = commands.add_parser("ui", help="open the MLflow UI on this project's runs")
    ui.add_argument("--port", type=int, default=5000)
    ui.set_defaults(action=_ui)
    return parser
