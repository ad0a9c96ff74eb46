"""The real DVC on a copy of this repository, with a small table and grid."""

import json
import re
import shutil
from pathlib import Path

import grimp
import pytest
import yaml

from evenhand.project.location import BUNDLED
from evenhand.stage_settings import STAGE_SETTINGS

FILES = ["dvc.yaml", "stage.py", ".gitignore", ".gitattributes", ".dvcignore", ".dvc/config", ".dvc/.gitignore"]
PARAMS = """\
data: {path: table.csv, target: kind}
models: [softmax, tree, knn, voting]
remedies: [none]
model: {voting: {members: [softmax, tree]}}
split: {folds: 2}
refits: 1
seed: 0
metric: f1_macro
require: []
jobs: 1
"""


def stages_run(printed):
    return re.findall(r"Running stage '(\w+)'", printed)


@pytest.fixture(scope="module")
def reproduced(tmp_path_factory, folder_at):
    folder = folder_at(tmp_path_factory.mktemp("dvc") / "a folder")
    for name in FILES:
        folder.write(name, (BUNDLED / name).read_text(encoding="utf-8"))
    for name in ("conf", "src"):
        shutil.copytree(BUNDLED / name, folder / name)
    folder.write("params.yaml", PARAMS)
    folder.write_table()
    folder.call("git", "init")
    folder.printed = folder.call("dvc", "repro")
    folder.call("git", "add", ".")
    folder.call("git", "commit", "--message", "First results")
    return folder


@pytest.fixture
def repository(reproduced, tmp_path):
    with reproduced.borrowed(tmp_path / "spare"):
        yield reproduced


@pytest.fixture(scope="module")
def graph():
    return grimp.build_graph("evenhand", cache_dir=None)


@pytest.mark.parametrize("stage", ["prepare", "split", "resample", "train", "evaluate", "champion", "report"])
def test_each_stage_names_the_packages_that_it_imports(stage, graph):
    modules = graph.find_upstream_modules(f"evenhand.project.stages.{stage}")
    packages = {f"src/evenhand/{module.split('.')[1]}" for module in modules if module.count(".") > 1}
    named = yaml.safe_load((BUNDLED / "dvc.yaml").read_bytes())["stages"][stage]["deps"]
    assert packages <= {"/".join(path.split("/")[:3]) for path in named}


def test_only_small_results_go_to_git(reproduced):
    assert stages_run(reproduced.printed) == ["configure", *STAGE_SETTINGS]
    tracked = reproduced.call("git", "ls-files", "data", "models", "reports").split()
    assert {"reports/leaderboard.csv", "reports/metrics.json", "reports/report.md"} <= set(tracked)
    assert not [name for name in tracked if name.startswith(("data", "models")) or name.endswith((".html", ".parquet"))]


def test_status_and_a_dry_run_name_just_the_stages_that_a_change_reaches(repository):
    repository.call("dvc", "status", "--quiet")
    repository.replace("params.yaml", "metric: f1_macro", "metric: mcc")
    stale = json.loads(repository.call("dvc", "status", "--json"))
    assert list(stale) == ["configure", "evaluate", "champion", "report", "track"]
    repository.replace("params.yaml", "seed: 0", "seed: 1")
    assert stages_run(repository.call("dvc", "repro", "--dry")) == ["configure", *STAGE_SETTINGS]


def test_nothing_runs_again_with_other_jobs(repository):
    repository.replace("params.yaml", "jobs: 1", "jobs: 2")
    assert stages_run(repository.call("dvc", "repro")) == ["configure"]


def test_editing_a_model_refits_its_cells_alone(repository):
    repository.write("conf/model/tree.yaml", "_target_: sklearn.tree.DecisionTreeClassifier\nmax_depth: 1\n")
    assert stages_run(repository.call("dvc", "repro", "report"))[:3] == ["configure", "train", "evaluate"]
    assert repository.json("reports/run.json")["fits"] == {"computed": 2, "reused": 4}
    changes = repository.call("git", "diff", "--unified=0", "reports/per_class.csv")
    assert set(re.findall(r"^\+(\w+),", changes, flags=re.MULTILINE)) == {"tree", "voting"}
    assert (
        "max_depth" in json.loads(repository.call("dvc", "params", "diff", "--json"))[str(Path("conf/model/tree.yaml"))]
    )


@pytest.mark.parametrize(
    ("old", "new"), [("metric:", "metrik:"), ("require: []", "require: [{label: yes, recall: 0.9}]")]
)
def test_a_bad_setting_leaves_the_results(repository, old, new):
    before = repository.contents("reports", "models")
    repository.replace("params.yaml", old, new)
    printed = repository.call("dvc", "repro", status=255)
    assert "exited with 2" in printed
    assert "Traceback" not in printed
    assert repository.contents("reports", "models") == before


def test_a_temporary_experiment_runs_its_own_code_and_shares_the_fits(repository):
    before = repository.contents("reports", "models")
    with (repository / "src/evenhand/project/stages/evaluate.py").open("a", encoding="utf-8") as source:
        source.write('print("code from", __file__)\n')
    printed = repository.call("dvc", "exp", "run", "--temp", "--name", "trial", "--set-param", "champion=tree+none")
    assert re.search(r"code from .*\.dvc.tmp.exps", printed)
    assert repository.contents("reports", "models") == before
    revision = repository.call("dvc", "exp", "list", "--sha-only").split()[-1]
    assert json.loads(repository.call("git", "show", f"{revision}:reports/run.json"))["fits"]["computed"] == 0
    assert (
        json.loads(repository.call("git", "show", f"{revision}:reports/metrics.json"))["champion"]["name"][:4] == "tree"
    )
