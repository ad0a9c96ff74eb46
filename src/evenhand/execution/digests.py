"""Digests of the code that a model or remedy names. Nothing is imported to find them."""

import ast
import hashlib
import io
import pickle
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.metadata import packages_distributions
from importlib.util import find_spec
from pathlib import Path
from types import FunctionType
from typing import Any

from evenhand.versions import installed

_COVERED = {
    "evenhand",
    "sklearn",
    "imblearn",
    "xgboost",
    "lightgbm",
    "numpy",
    "scipy",
    "pandas",
    *sys.stdlib_module_names,
}


def own_code(specs: Iterable[dict[str, Any]]) -> dict[str, str]:
    """For each module that a `_target_` names or that such a module imports: its version, or its source's digest."""
    found: dict[str, str] = {}
    waiting = [target for spec in specs for target in _targets(spec)]
    while waiting:
        name = waiting.pop().replace(":", ".").partition(".")[0]
        if name in _COVERED or name in found or not name.isidentifier() or not find_spec(name):
            continue
        if not (sources := own_sources(name)):
            found[name] = " ".join(installed(*packages_distributions().get(name, [name])).values())
            continue
        found[name] = digest_of(sources)
        waiting.extend(imported for source in sources for imported in _imports(source))
    return dict(sorted(found.items()))


def own_sources(module: str) -> list[Path]:
    """The files of a top-level module of the user's own. An installed library has a version in their place."""
    spec = find_spec(module)
    places = [Path(place) for place in spec.submodule_search_locations or [spec.origin or module]] if spec else []
    return [file for place in places if not _is_installed(place) for file in files_in(place) if file.suffix == ".py"]


def object_digest(given: Any) -> str:
    """Of an object made only of installed libraries' parts. A notebook's can change at any moment, so it has none."""
    pickler = _NotingModules(content := io.BytesIO())
    with suppress(pickle.PicklingError, AttributeError, TypeError):
        pickler.dump(given)
        if all(
            name in _COVERED or _is_installed(getattr(sys.modules[name], "__file__", "")) for name in pickler.modules
        ):
            versions = own_code([{"_target_": name} for name in sorted(pickler.modules)])
            return hashlib.sha256(content.getvalue() + str(versions).encode()).hexdigest()
    return ""


class _NotingModules(pickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.modules: set[str] = set()

    def reducer_override(self, part: Any) -> Any:
        if isinstance(part, type | FunctionType):
            self.modules.add(part.__module__.partition(".")[0])
        return NotImplemented


def _is_installed(place: str | Path | None) -> bool:
    return bool({"site-packages", "dist-packages"} & set(Path(place or "").parts))


def _targets(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        named = value.get("_target_")  # a chain has several
        yield from (name for name in (named if isinstance(named, list | tuple) else [named]) if isinstance(name, str))
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from _targets(item)


def _imports(source: Path) -> Iterator[str]:
    with suppress(SyntaxError, ValueError):  # the stage that imports the file will say what is wrong with it
        for node in ast.walk(ast.parse(source.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module


def files_in(place: Path) -> list[Path]:
    files = [place] if place.is_file() else place.rglob("[!.]*")
    return sorted((file for file in files if file.is_file() and file.suffix != ".pyc"), key=Path.as_posix)


def digest_of(files: Iterable[Path]) -> str:
    whole = hashlib.sha256()
    for file in files:
        with file.open("rb") as stream:
            whole.update(hashlib.file_digest(stream, "sha256").digest())
    return whole.hexdigest()[:16]
