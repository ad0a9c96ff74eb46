"""The charting library: its script, which a page embeds so that it works offline, and its drawings.

It runs in a child process, because it aborts the process that it is in if it cannot reserve enough address space.
"""

import json
import subprocess
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from evenhand.files import write_text

_CHILD = """
import json, sys, vl_convert
for function, keywords in json.load(sys.stdin):
    print(json.dumps(getattr(vl_convert, function)(**keywords)), flush=True)
"""
_NO_DRAWING = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="400" height="40">'
    '<text y="24" font-family="sans-serif" fill="grey">No chart: the chart renderer failed.</text></svg>'
)


def script(home: Path | None = None) -> str:
    """Empty if the renderer fails. Bundling takes a second, so a project keeps a copy."""
    if home is None:
        return _bundle()
    file = home / ".evenhand" / f"vega-{version('vl-convert-python')}.js"
    if file.exists():
        return file.read_text(encoding="utf-8")
    if bundle := _bundle():
        write_text(file, bundle)
    return bundle


def drawings(specs: list[dict[str, Any]]) -> list[str]:
    """An SVG for each Vega-Lite specification. Those that the renderer fails on say so."""
    drawn = _convert([("vegalite_to_svg", {"vl_spec": spec, "allowed_base_urls": []}) for spec in specs])
    return [svg + "\n" for svg in drawn + [_NO_DRAWING] * (len(specs) - len(drawn))]


@cache
def _bundle() -> str:
    return "".join(_convert([("javascript_bundle", {})]))


def _convert(calls: list[tuple[str, dict[str, Any]]]) -> list[str]:
    """The results of the calls, up to the first that fails."""
    command = [sys.executable, "-P", "-c", _CHILD]  # -P: a json.py in the user's folder must not be imported
    try:
        done = subprocess.run(command, input=json.dumps(calls).encode("ascii"), capture_output=True)
    except OSError as error:
        _warn(str(error))
        return []
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().splitlines() or [f"exit status {done.returncode}"]
        _warn(next((line for line in said if "Fatal" in line), said[-1]).strip("# "))
    return [json.loads(line) for line in done.stdout.split(b"\n")[:-1]]


def _warn(cause: str) -> None:
    print(
        f"Warning: the chart renderer failed ({cause}). Charts are missing, but no result is. "
        "One cause is a limit on address space, such as `ulimit -v`.",
        file=sys.stderr,
    )
