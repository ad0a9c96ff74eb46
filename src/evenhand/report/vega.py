"""The charting library: its script, which a page embeds so that it works offline, and its drawings."""

import json
import subprocess
import sys
from contextlib import ExitStack, suppress
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, ClassVar, Self

from evenhand.files import write_text

_CHILD = """
import json, sys, vl_convert
if "bundle" in sys.argv:
    print(json.dumps(vl_convert.javascript_bundle()), flush=True)
vl_convert.vegalite_to_svg({"mark": "point"})  # the first drawing is slow, so it is done while waiting
for spec in json.loads(sys.stdin.readline()):
    print(json.dumps(vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])), flush=True)
"""
_NO_DRAWING = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="400" height="40">'
    '<text y="24" font-family="sans-serif" fill="grey">No chart: the chart renderer failed.</text></svg>'
)


class Renderer(ExitStack):
    """A child process, because vl-convert aborts the process that it is in if it cannot reserve enough address space.

    It needs over a second to get ready, and starts when the `with` block does: enter that before other work.
    """

    _bundled: ClassVar[str] = ""

    def __init__(self, home: Path | None = None, *, script: bool = True) -> None:
        """A project's `home` keeps a copy of the script."""
        super().__init__()
        self._copy = home / ".evenhand" / f"vega-{version('vl-convert-python')}.js" if home else None
        self._script = self._copy.read_text(encoding="utf-8") if self._copy and self._copy.exists() else self._bundled
        self._bundles = script and not self._script

    def __enter__(self) -> Self:
        # Files, since a full pipe would hold the child up. -P: a json.py in the user's folder must not be imported.
        self._output, self._errors = (self.enter_context(TemporaryFile()) for _ in range(2))  # noqa: SIM115
        command = [sys.executable, "-P", "-c", _CHILD, *["bundle"] * self._bundles]
        self._child = None
        with suppress(OSError):
            child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=self._output, stderr=self._errors)
            self._child = self.enter_context(child)
            self.callback(child.kill)
        return self

    def finish(self, specs: list[dict[str, Any]]) -> tuple[str, list[str]]:
        """The script, and an SVG for each Vega-Lite specification. On a fault the script is empty, or SVGs say so."""
        results = self._results(specs)
        if self._bundles and results:
            self._script = Renderer._bundled = results.pop(0)
        if self._script and self._copy and not self._copy.exists():
            write_text(self._copy, self._script)
        return self._script, [svg + "\n" for svg in results + [_NO_DRAWING] * (len(specs) - len(results))]

    def _results(self, specs: list[dict[str, Any]]) -> list[str]:
        """Those up to the first that fails."""
        if self._child is None:
            _warn("it could not be started")
            return []
        self._child.communicate(json.dumps(specs).encode("ascii") + b"\n")  # forked workers may hold the pipe open
        self._output.seek(0)
        self._errors.seek(0)
        if status := self._child.returncode:
            said = self._errors.read().decode(errors="replace").strip().splitlines() or [f"exit status {status}"]
            _warn(next((line for line in said if "Fatal" in line), said[-1]).strip("# "))
        return [json.loads(line) for line in self._output.read().split(b"\n")[:-1]]


def _warn(cause: str) -> None:
    print(
        f"Warning: the chart renderer failed ({cause}). Charts are missing, but no result is. "
        "One cause is a limit on address space, such as `ulimit -v`.",
        file=sys.stderr,
    )
