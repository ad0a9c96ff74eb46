"""`evenhand init`: a new Git and DVC project around the user's table."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from evenhand.errors import UserError
from evenhand.files import write_text
from evenhand.project.configuration.params import editing_params
from evenhand.project.configuration.request import read_arguments, resolve
from evenhand.project.location import BUNDLED, Project
from evenhand.project.process import call
from evenhand.settings import DataSettings
from evenhand.table.preparation import prepare

_COPIED = ("stage.py", ".gitignore", ".gitattributes", ".dvcignore", ".dvc/config", ".dvc/.gitignore")
_TOP_LEVEL = (*_COPIED[:4], ".dvc", "conf", "dvc.yaml", "dvc.lock", "params.yaml", "data", "reports", "models")


def run(folder: Path, table: Path, target: str | None, sheet: str | None, arguments: list[str]) -> None:
    _check_free(folder)
    given = {"data.path": str(table), "data.target": target, "data.sheet": sheet} | read_arguments(arguments)
    if others := [key for key in given if not key.startswith("data.")]:
        raise UserError(f"init takes only data.* settings. Set {others[0]} in the new project's params.yaml.")
    data = resolve(Project(folder.resolve(), exists=False), given, "evenhand init").settings.data
    target = prepare(data).schema.target  # a wrong file or column stops here, before anything is written
    _create_project(folder, data.model_copy(update={"target": target}))
    print(f"Made a project that predicts {target!r}. Its settings are in params.yaml. Next:")
    print(f"  cd {shlex.quote(str(folder))}\n  dvc repro")


def _check_free(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Name a new folder for the project.")
    taken = [name for name in _TOP_LEVEL if os.path.lexists(folder / name)]
    if taken:
        raise UserError(f"{folder} already holds {', '.join(taken)}, and init overwrites nothing. Name a new folder.")


def _create_project(folder: Path, data: DataSettings) -> None:
    """Builds the project in a hidden folder and moves it into place, so that a failure leaves no half of one."""
    if shutil.which("git") is None:
        raise UserError("A DVC project needs Git, which is not on the PATH. Install it, or use `evenhand run`.")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".evenhand-init-", dir=folder) as name:
        draft = Path(name).resolve()
        tables = _copy_tables(draft, data)
        _write_pipeline(draft)
        _write_params(draft, data.model_dump(mode="json", exclude_defaults=True) | tables)
        call(["git", "init", "--quiet"], draft)
        call([sys.executable, "-m", "dvc", "add", "--quiet", *tables.values()], draft)
        staged = [entry.name for entry in draft.iterdir() if entry.name != ".git"]
        for entry in staged:
            (draft / entry).rename(folder / entry)
    is_new = not (folder / ".git").exists()
    call(["git", "init", "--quiet"], folder)
    call(["git", "add", "--", *staged], folder)
    if is_new:  # `dvc exp run` needs a commit to start from
        _commit(folder)
    write_text(folder / ".evenhand" / "command", shutil.which("evenhand", path=sysconfig.get_path("scripts")) or "")


def _copy_tables(draft: Path, data: DataSettings) -> dict[str, str]:
    """The new value of each setting that names a table."""
    (draft / "data" / "raw").mkdir(parents=True)
    tables: dict[str, str] = {}
    for key, source in data.model_dump(include={"path", "test_path"}, exclude_none=True).items():
        name = f"data/raw/{Path(source).name}"
        tables[key] = f"data/raw/test_{Path(source).name}" if name in tables.values() else name
        if Path(source).is_dir():  # of Parquet parts
            shutil.copytree(source, draft / tables[key], copy_function=shutil.copyfile)
        else:
            shutil.copyfile(source, draft / tables[key])
    return tables


def _write_pipeline(draft: Path) -> None:
    for name in _COPIED:
        write_text(draft / name, (BUNDLED / name).read_text(encoding="utf-8"))
    shutil.copytree(BUNDLED / "conf", draft / "conf", copy_function=shutil.copyfile)
    # Evenhand's source is not in the project; `configure` digests the installed package in its place.
    pipeline = (BUNDLED / "dvc.yaml").read_text(encoding="utf-8")
    if os.name == "nt":  # where an environment has no `python3`
        pipeline = pipeline.replace("cmd: python3", "cmd: python")
    write_text(draft / "dvc.yaml", re.sub(r"^ *- src/.*\n", "", pipeline, flags=re.MULTILINE))


def _write_params(draft: Path, data: dict[str, object]) -> None:
    shutil.copyfile(BUNDLED / "params.yaml", draft / "params.yaml")
    with editing_params(draft / "params.yaml") as params:
        params["data"].update(data)


def _commit(folder: Path) -> None:
    known = subprocess.run(["git", "var", "GIT_AUTHOR_IDENT"], cwd=folder, capture_output=True).returncode == 0
    author = [] if known else ["-c", "user.name=Evenhand", "-c", "user.email=evenhand@localhost"]
    call(["git", *author, "commit", "--quiet", "--message", "Start an Evenhand project"], folder)
