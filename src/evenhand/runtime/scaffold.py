"""`evenhand init`: a new Git and DVC project around the user's table."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from ruamel.yaml import YAML

from evenhand.errors import UserError
from evenhand.runtime.files import write_text
from evenhand.runtime.project import BUNDLED
from evenhand.settings import DataSettings

_COPIED = ("stage.py", ".gitignore", ".gitattributes", ".dvcignore", ".dvc/config", ".dvc/.gitignore")
_TOP_LEVEL = (*_COPIED[:4], ".dvc", "conf", "dvc.yaml", "dvc.lock", "params.yaml", "data", "reports", "models")


def check_free(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Name a new folder for the project.")
    taken = [name for name in _TOP_LEVEL if os.path.lexists(folder / name)]
    if taken:
        raise UserError(f"{folder} already holds {', '.join(taken)}, and init overwrites nothing. Name a new folder.")


def create_project(folder: Path, data: DataSettings) -> None:
    """Builds the project in a hidden folder and moves it into place, so that a failure leaves no half of one."""
    if shutil.which("git") is None:
        raise UserError("A DVC project needs Git, which is not on the PATH. Install it, or use `evenhand run`.")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".evenhand-init-", dir=folder) as name:
        draft = Path(name).resolve()
        table = _write_files(draft, data)
        _call(["git", "init", "--quiet"], draft)
        _call([sys.executable, "-m", "dvc", "add", "--quiet", table], draft)
        staged = [entry.name for entry in draft.iterdir() if entry.name != ".git"]
        for entry in staged:
            (draft / entry).rename(folder / entry)
    is_new = not (folder / ".git").exists()
    _call(["git", "init", "--quiet"], folder)
    _call(["git", "add", "--", *staged], folder)
    if is_new:  # `dvc exp run` needs a commit to start from
        _commit(folder)
    write_text(folder / ".evenhand" / "command", shutil.which("evenhand", path=sysconfig.get_path("scripts")) or "")


def _write_files(draft: Path, data: DataSettings) -> str:
    table = f"data/raw/{Path(data.path).name}"
    for source, name in [*((BUNDLED / name, name) for name in _COPIED), (Path(data.path), table)]:
        (draft / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, draft / name)
    shutil.copytree(BUNDLED / "conf", draft / "conf", copy_function=shutil.copyfile)
    # Evenhand's source is not in the project; `configure` digests the installed package in its place.
    pipeline = (BUNDLED / "dvc.yaml").read_text(encoding="utf-8")
    write_text(draft / "dvc.yaml", re.sub(r"^ *- src/.*\n", "", pipeline, flags=re.MULTILINE))
    yaml = YAML()
    yaml.width = 4096
    yaml.representer.add_representer(
        type(None), lambda writer, _: writer.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    params = yaml.load(BUNDLED / "params.yaml")
    params["data"].update(data.model_dump(exclude_defaults=True), path=table, target=data.target)
    yaml.dump(params, draft / "params.yaml")
    return table


def _commit(folder: Path) -> None:
    known = subprocess.run(["git", "var", "GIT_AUTHOR_IDENT"], cwd=folder, capture_output=True).returncode == 0
    author = [] if known else ["-c", "user.name=Evenhand", "-c", "user.email=evenhand@localhost"]
    _call(["git", *author, "commit", "--quiet", "--message", "Start an Evenhand project"], folder)


def _call(command: list[str], folder: Path) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        raise UserError(f"`{' '.join(command)}` failed: {done.stderr.strip() or done.stdout.strip()}")
