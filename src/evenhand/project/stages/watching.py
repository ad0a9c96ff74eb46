"""Links through which DVC sees what `dvc.yaml` cannot name, so that `configure` is stale just when one has changed."""

import os
import shutil
from collections.abc import Iterable
from importlib.metadata import distributions
from itertools import pairwise
from pathlib import Path

from evenhand.files import write_text

WATCHED = "data/watched"
HINT = "if this file is gone, delete the folder watched"  # DVC stops at a broken link, and shows its name


def watch(root: Path, own_files: Iterable[Path], evenhand_files: Iterable[Path], libraries: Iterable[str]) -> None:
    """Makes the two outputs `own` and `libraries/evenhand`."""
    watched = (root / WATCHED).resolve()
    shutil.rmtree(watched, ignore_errors=True)
    own, installed = watched / "own", watched / "installed"
    for folder in (own, installed / "evenhand", watched / "libraries" / "evenhand"):
        write_text(folder / "about.txt", "Links that the stage `configure` makes, so that DVC notices a change.\n")
    try:
        # DVC does not enter this one. A copy of the project that turned links into files would, and so is stale.
        (own / "conf").symlink_to(os.path.relpath(root.resolve() / "conf", own), target_is_directory=True)
    except OSError:
        print("Note: links cannot be made here. After an upgrade or an edit to your own classes or data.test_path,")
        print("run `dvc repro --force --single-item configure` before `dvc repro`.")
        return
    _link(own, own_files, root.resolve())
    _link(installed / "evenhand", evenhand_files, root.resolve())
    shutil.rmtree(watched / "libraries")
    versions = [file.parent for name in libraries if (file := metadata_of(name))]
    (watched / "libraries").symlink_to(_by_way_of([*versions, installed]), target_is_directory=True)


def metadata_of(library: str, name: str = "METADATA") -> Path | None:
    """A file in the installed library's own folder of metadata, whose name holds its version."""
    files = (file for found in distributions(name=library) for file in found.files or ())
    inside = (file for file in files if file.name == name and file.parent.suffix == ".dist-info")
    return next(filter(Path.exists, (Path(str(file.locate())).resolve() for file in inside)), None)


def _link(folder: Path, files: Iterable[Path], root: Path) -> None:
    for number, file in enumerate(file.absolute() for file in files):
        target = os.path.relpath(file, folder) if file.is_relative_to(root) else file  # the project may move
        (folder / f"{number} {file.name[:100]} ({HINT})").symlink_to(target)


def _by_way_of(folders: list[Path]) -> Path:
    """A path to the last folder that passes through the others. An upgrade renames one, and it then leads nowhere."""
    return folders[0].joinpath(*(os.path.relpath(later, earlier) for earlier, later in pairwise(folders)))
