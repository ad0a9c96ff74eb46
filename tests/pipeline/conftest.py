import json
import os
import random
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

from evenhand.runtime.configuration.request import read_arguments, resolve
from evenhand.runtime.project import BUNDLED, Project

SCRIPTS = sysconfig.get_path("scripts")
AUTHOR = {f"GIT_{role}_{part}": "test" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}


class Folder:
    """A working directory in which a user types commands."""

    def __init__(self, path):
        self.path = path
        self.environment = os.environ | AUTHOR | {"PATH": SCRIPTS + os.pathsep + os.environ["PATH"]}
        self.environment["DVC_SITE_CACHE_DIR"] = str(path.parent / "dvc-site-cache")
        path.mkdir(parents=True, exist_ok=True)

    def __truediv__(self, name):
        return self.path / name

    def start(self, program, *arguments, **options):
        program = shutil.which(program, path=SCRIPTS) or program
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        return subprocess.Popen([program, *arguments], cwd=self.path, env=self.environment, **pipes, **options)

    def call(self, *command, status=0):
        process = self.start(*command)
        printed = process.communicate()[0]
        assert process.returncode == status, printed
        return printed

    def write(self, name, text):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(text, encoding="utf-8")

    def replace(self, name, old, new):
        text = (self.path / name).read_text(encoding="utf-8")
        assert old in text
        self.write(name, text.replace(old, new))

    def json(self, name):
        return json.loads((self.path / name).read_text(encoding="utf-8"))

    def contents(self, *folders):
        files = [file for folder in folders for file in (self.path / folder).rglob("*") if file.is_file()]
        return {file.relative_to(self.path).as_posix(): file.read_bytes() for file in files}

    def write_table(self, name="table.csv"):
        draw = random.Random(0)
        labels = ["no"] * 80 + [">50K"] * 25 + ["010"] * 15
        draw.shuffle(labels)
        centre = {"no": (0, 0), ">50K": (2, 0), "010": (0, 2)}
        rows = [f"{draw.gauss(centre[label][0]):.4f},{draw.gauss(centre[label][1]):.4f},{label}\n" for label in labels]
        self.write(name, "width,height,kind\n" + "".join(rows))


@pytest.fixture(scope="session")
def folder_at():
    return Folder


@pytest.fixture
def folder(tmp_path, monkeypatch):
    made = Folder(tmp_path / "work")
    monkeypatch.chdir(made.path)
    return made


@pytest.fixture
def project(folder):
    shutil.copytree(BUNDLED / "conf", folder / "conf")
    folder.write("params.yaml", "data: {path: table.csv, target: kind}\n")
    return folder


@pytest.fixture
def ask():
    """What `evenhand run` would make of these arguments in the working directory."""
    return lambda *arguments: resolve(Project.around(Path.cwd()), read_arguments(list(arguments)), "evenhand run")
