import math
import os
import shlex

import pytest
import yaml

from evenhand.errors import UserError
from evenhand.project.commands import sweep as module
from evenhand.project.location import Project

SMALL = ["data.path=table.csv", "remedies=none", "split.folds=2", "refits=1", "out=sweep"]


@pytest.fixture
def plan(folder, monkeypatch):
    """Runs a sweep as far as what each job is asked to do."""

    def requests_of(*arguments):
        requests = []

        def stop(request, project):
            requests.append(request)
            raise UserError("stopped")

        monkeypatch.setattr(module, "run", stop)
        with pytest.raises(UserError, match="Every job of the sweep failed"):
            module.sweep(Project.around(folder.path), list(arguments))
        return requests

    return requests_of


def test_every_combination_is_a_job_that_its_own_command_reproduces(plan, ask):
    requests = plan(
        "data.path=é (1).csv,'a,b.csv'", "data.target=it's", "models=[knn,tree]", "seed=range(1,3)", "out=o"
    )
    assert [request.execution.varied for request in requests] == [
        {"data.path": path, "seed": seed} for path in ("é (1).csv", "a,b.csv") for seed in "12"
    ]
    assert [request.execution.out.as_posix() for request in requests] == ["o/0", "o/1", "o/2", "o/3"]
    assert len({request.execution.sweep for request in requests}) == 1
    for request in requests:
        assert ask(*shlex.split(request.execution.command)[2:]).settings == request.settings


def test_groups_lists_and_parameters_can_be_varied(plan):
    costs = "costs=[],[{truth: >50K, predicted: no, cost: 5}]"
    requests = plan("data.path=t.csv", "preset=quick,default", "model.xgboost.max_depth=2,null", costs)
    first, last = requests[0].settings, requests[-1].settings
    assert (len(requests), first.preset, first.model["xgboost"].parameters["max_depth"]) == (8, "quick", 2)
    assert (last.preset, last.model["xgboost"].parameters["max_depth"]) == ("default", None)
    assert (first.costs, last.costs[0].truth, last.costs[0].predicted) == ((), ">50K", "no")


def test_glob_chooses_among_names_and_files(plan, folder, ask):
    for name in ("a.csv", "b.csv", "notes.txt"):
        folder.write(f"tables/{name}", "")
    requests = plan("data.path=glob(tables/*.csv)", "models=glob(ov*,exclude=*hinge)", "~model.ovo_logistic._family_")
    assert [tuple(request.execution.varied.values()) for request in requests] == [
        (f"tables/{table}.csv", model) for table in "ab" for model in ("ovo_logistic", "ovr_logistic")
    ]
    assert ask(*shlex.split(requests[0].execution.command)[2:]).settings == requests[0].settings


def test_a_search_space_in_a_file_beats_params(plan, project):
    project.write("params.yaml", "data: {path: t.csv}\nseed: 9\n")
    project.replace(
        "conf/config.yaml", "  - _self_\n", "  - _self_\nhydra: {sweeper: {params: {seed: 'range(1,3)'}}}\n"
    )
    assert [request.settings.seed for request in plan()] == [1, 2]


def test_each_table_of_a_sweep_keeps_the_settings_that_fit_it(plan, project):
    project.write("params.yaml", "data: {path: jan.csv, drop: [leak]}\n")
    for name, header in (("jan", "leak"), ("feb", "leak"), ("other", "width")):
        project.write(f"{name}.csv", f"{header},size,kind\n1,2,a\n3,4,b\n")
    requests = plan("data.path=jan.csv,feb.csv,other.csv")
    assert [request.settings.data.drop for request in requests] == [("leak",), ("leak",), ()]


def test_a_failed_job_does_not_lose_the_rest_and_mlflow_gets_the_summary(folder, home, capsys, monkeypatch):
    monkeypatch.chdir(folder.path)
    folder.write_table()
    module.sweep(Project.around(folder.path), [*SMALL, "models=tree,knm,[tree,softmax]", "jobs=1"])
    assert "models=knm: There is no model 'knm'" in capsys.readouterr().out.partition("Failed jobs:")[2]
    assert folder.json("sweep/2/reports/run.json")["fits"] == {"computed": 2, "reused": 2}
    assert "softmax" in (folder / "sweep/reports/report.html").read_text(encoding="utf-8")
    home.path = folder.path
    (run,) = home.runs("sweep")
    assert run.info.run_name.startswith("Sweep of models=tree,knm,[tree,softmax] (20")
    assert {"report.html", "summary.csv"} <= {file.path for file in home.client.list_artifacts(run.info.run_id)}


def test_a_sweeper_gets_each_jobs_score_from_a_host_that_lacks_the_parent(folder, importable):
    folder.write_table()
    folder.environment["PYTHONPATH"] = os.environ["PYTHONPATH"]
    search = ["hydra/sweeper=ends", "hydra/launcher=far", "models=softmax", "model.softmax.C=interval(-1.0,0.5)"]
    folder.call("evenhand", "run", "-m", *SMALL, *search, "jobs=1")
    score = folder.json("sweep/1/reports/metrics.json")["champion"]["cv"]["f1_macro"]
    told = yaml.safe_load((folder / "sweep/reports/optimization_results.yaml").read_bytes())
    assert told == {"direction": "maximize", "scores": [-math.inf, score]}


def test_the_joblib_launcher_runs_jobs_side_by_side(folder):
    folder.write_table()
    launcher = ["hydra/launcher=joblib", "hydra.launcher.n_jobs=2"]
    printed = folder.call("evenhand", "run", "-m", *SMALL, "models=softmax", "seed=1,2", *launcher)
    assert printed.count("has ended") == printed.count("Champion: softmax") == 2
    assert folder.json("sweep/0/reports/metrics.json") != folder.json("sweep/1/reports/metrics.json")
    assert (folder / "sweep/reports/report.html").is_file()
