"""Starts one stage of dvc.yaml in a Python that has Evenhand, even where no environment is activated."""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

HERE = Path(__file__).resolve().parent


def find_python():
    """The project's .venv, else the Python that ran `evenhand init`, else the one beside the `evenhand` command."""
    home = Path(os.environ.get("DVC_ROOT", HERE))
    candidates = [home / ".venv" / "bin" / "evenhand", home / ".venv" / "Scripts" / "evenhand.exe"]
    record = home / ".evenhand" / "command"
    if record.is_file():
        candidates.append(Path(record.read_text(encoding="utf-8")))
    if shutil.which("evenhand"):
        candidates.append(Path(shutil.which("evenhand")).resolve())
    pythons = [command.with_name("python" + command.suffix) for command in candidates if command.is_file()]
    return next((str(python) for python in pythons if python.is_file() and python != Path(sys.executable)), None)


def main():
    del sys.path[0]  # this folder: a user's own `random.py` must not hide a library
    if find_spec("evenhand") is None:
        python = None if "EVENHAND_RELAUNCHED" in os.environ else find_python()
        if python is None:
            return "Evenhand is not installed in this Python. Activate the environment that has it, and run again."
        os.environ["EVENHAND_RELAUNCHED"] = "1"
        return subprocess.call([python, *sys.argv]) if os.name == "nt" else os.execv(python, [python, *sys.argv])
    if (HERE / "src" / "evenhand").is_dir():  # a queued or temporary experiment runs its own copy of the code
        sys.path.insert(0, str(HERE / "src"))
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [sys.path[0], os.environ.get("PYTHONPATH")]))
    from evenhand.cli import main as evenhand

    return evenhand(["stage", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
