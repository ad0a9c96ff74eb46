"""The charting library's script, which a page embeds so that it works offline.

Bundling it takes a second and holds the interpreter's lock. So a process of its own does it, once for each project.
"""

import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import vl_convert

from evenhand.runtime.files import write_text
from evenhand.runtime.workers import follow_parent

_bundling: dict[Path, subprocess.Popen[bytes]] = {}


def warm_up(home: Path) -> None:
    """Optional, and returns at once: the script is then ready when the report needs it."""
    file = _file(home)
    if not file.exists() and file not in _bundling:
        command = [sys.executable, "-P", "-m", __name__, str(file), str(os.getpid())]
        _bundling[file] = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def script(home: Path | None = None) -> str:
    if home and (process := _bundling.pop(_file(home), None)):
        process.wait()
    return _file(home).read_text(encoding="utf-8") if home and _file(home).exists() else _bundle()


def _file(home: Path) -> Path:
    versions = f"{vl_convert.get_vega_version()}-{vl_convert.get_vegalite_versions()[-1]}"
    return home.absolute() / ".evenhand" / f"vega-{versions}.js"


@cache
def _bundle() -> str:
    return vl_convert.javascript_bundle()  # type: ignore[call-arg]  # its stub lacks the default


if __name__ == "__main__":
    follow_parent(int(sys.argv[2]))
    write_text(Path(sys.argv[1]), _bundle())
