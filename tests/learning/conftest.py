import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from evenhand.data.encoding import Layout
from evenhand.learning.rows import Rows
from evenhand.runtime.configuration.request import read_arguments, resolve
from evenhand.runtime.paths import Paths
from evenhand.runtime.project import Project
from evenhand.settings import ModelSpec, RemedySpec
from evenhand.stages.runner import run_stage

CONF = Path(__file__).resolve().parents[2] / "conf"
STAGES = ("prepare", "split", "resample", "train", "evaluate", "champion")


def shipped(group, kind):
    files = sorted((CONF / group).glob("*.yaml"))
    return {file.stem: kind.model_validate(yaml.safe_load(file.read_bytes())) for file in files}


MODELS, REMEDIES = shipped("model", ModelSpec), shipped("remedy", RemedySpec)


def pytest_generate_tests(metafunc):
    if "each_learner" in metafunc.fixturenames:
        learners = {name: spec for name, spec in MODELS.items() if "members" not in spec.parameters}
        metafunc.parametrize("each_learner", learners.values(), ids=list(learners))
    if "each_remedy" in metafunc.fixturenames:
        metafunc.parametrize("each_remedy", REMEDIES.values(), ids=list(REMEDIES))


@pytest.fixture
def models():
    return MODELS


@pytest.fixture
def remedies():
    return REMEDIES


@pytest.fixture
def blobs():
    """Rows of the given class sizes around points on a circle, with a three-level category that means nothing."""

    def make(sizes, apart=3.0, seed=0):
        random, labels = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
        angles = 2 * np.pi * labels / len(sizes)
        points = apart * np.column_stack([np.cos(angles), np.sin(angles)]) + random.normal(size=(len(labels), 2))
        matrix = np.column_stack([points, random.integers(3, size=len(labels))]).astype(np.float32)
        return Rows(matrix, labels, Layout(2, [3]), 1 - np.eye(len(sizes)))

    return make


@pytest.fixture
def frame(blobs):
    def make(sizes, apart=1.5, seed=0, labels="abcdefg"):
        rows = blobs(sizes, apart, seed)
        table = pd.DataFrame(rows.matrix[:, :2], columns=["x", "y"]).assign(label=[labels[at] for at in rows.labels])
        return table.sample(frac=1, random_state=seed, ignore_index=True)

    return make


class Study:
    """The real stages, up to the champion, in one folder."""

    def __init__(self, folder):
        self.paths = Paths(folder, folder)

    def run(self, table, *overrides, stages=STAGES):
        file = self.paths.root / "table.csv"
        table.to_csv(file, index=False)
        arguments = read_arguments([f"data.path={file}", "data.target=label", "jobs=1", *overrides])
        request = resolve(Project.around(self.paths.root), arguments, "test")
        for stage in stages:
            run_stage(stage, request.settings.of_stage(stage), self.paths, request.execution)
        return self

    @property
    def board(self):
        board = pd.read_csv(self.paths.reports / "leaderboard.csv", dtype={"note": "str"}).fillna({"note": ""})
        return board.set_index(board.model + "+" + board.remedy)

    @property
    def champion(self):
        return json.loads((self.paths.reports / "metrics.json").read_bytes())["champion"]

    @property
    def verdict(self):
        return json.loads((self.paths.verdict / "verdict.json").read_bytes())

    @property
    def computed(self):
        return json.loads((self.paths.journal / "train.json").read_bytes())["computed"]


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Study(tmp_path)
