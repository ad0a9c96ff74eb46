"""The charting library's script, which a page embeds so that it works offline."""

from functools import cache
from pathlib import Path

import vl_convert

from evenhand.files import write_text


def script(home: Path | None = None) -> str:
    """Bundling it takes a second, so a project keeps a copy."""
    if home is None:
        return _bundle()
    file = home / ".evenhand" / f"vega-{vl_convert.get_vega_version()}-{vl_convert.get_vegalite_versions()[-1]}.js"
    if not file.exists():
        write_text(file, _bundle())
    return file.read_text(encoding="utf-8")


@cache
def _bundle() -> str:
    return vl_convert.javascript_bundle()  # type: ignore[call-arg]  # its stub lacks the default
