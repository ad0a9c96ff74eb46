"""Where a run finds its settings and keeps what it shares with other runs."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from evenhand.errors import UserError
from evenhand.versions import PACKAGE

# A wheel carries the repository's conf/ and DVC files in this folder; a checkout has them at its top.
INSTALLED = (PACKAGE / "bundled").is_dir()
BUNDLED = PACKAGE / "bundled" if INSTALLED else PACKAGE.parents[1]


@dataclass(frozen=True)
class Project:
    root: Path  # the project's folder or, outside a project, the working directory
    exists: bool
    config_dir: Path | None = None  # Hydra's --config-dir

    @classmethod
    def around(cls, folder: Path) -> "Project":
        root = next((candidate for candidate in (folder, *folder.parents) if _is_project(candidate)), None)
        return cls(root or folder, exists=root is not None)

    @property
    def params(self) -> Path:
        return self.root / "params.yaml"

    @property
    def conf_folders(self) -> list[Path]:
        """The user's files hide the bundled ones of the same name. Another program's Hydra config is left alone."""
        own = self.root / "conf"
        usable = own.is_dir() and (self.exists or not (own / "config.yaml").exists())
        return list(dict.fromkeys(filter(None, [self.config_dir, own if usable else None, BUNDLED / "conf"])))

    def command(self, settings: list[str]) -> str:
        """What to type for a run with these settings."""
        folder = ["--config-dir", str(self.config_dir)] if self.config_dir else []
        return shlex.join(["evenhand", "run", *folder, *settings])

    def options(self, group: str) -> dict[str, Path]:
        """The file of each name in a config group."""
        files = {path.stem: path for conf in reversed(self.conf_folders) for path in (conf / group).glob("[!.]*.yaml")}
        for name, path in files.items():
            if not re.fullmatch(r"[A-Za-z_][\w-]*", name, flags=re.ASCII):
                raise UserError(f"Rename {path}: a {group}'s name starts with a letter, then letters, digits, _ or -.")
        return dict(sorted(files.items()))


def _is_project(folder: Path) -> bool:
    marks = (folder / "dvc.yaml", folder / "conf" / "config.yaml")
    return any(mark.is_file() and b"Evenhand" in mark.read_bytes() for mark in marks)
