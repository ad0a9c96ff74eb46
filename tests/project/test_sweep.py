import shlex

import pytest

from evenhand.errors import UserError
from evenhand.project.commands import sweep as module
from evenhand.project.location import Project

SWEEP = ["evenhand", "run", "-m", "remedies=none", "split.folds=2", "out=sweep"]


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


def test_a_failed_job_does_not_lose_the_rest(folder):
    folder.write_table()
    printed = folder.call(*SWEEP, "data.path=table.csv", "models=tree,knm,[tree,softmax]")
    assert "models=knm: There is no model 'knm'" in printed.partition("Failed jobs:")[2]
    assert folder.json("sweep/2/reports/run.json")["fits"] == {"computed": 2, "reused": 2}
    assert "softmax" in (folder / "sweep/reports/report.html").read_text(encoding="utf-8")


def test_the_joblib_launcher_runs_jobs_side_by_side(folder):
    folder.write_table()
    launcher = ["hydra/launcher=joblib", "hydra.launcher.n_jobs=2"]
    printed = folder.call(*SWEEP, "data.path=table.csv", "models=softmax", "seed=1,2", *launcher)
    assert printed.count("has ended") == printed.count("Champion: softmax") == 2
    assert folder.json("sweep/0/reports/metrics.json") != folder.json("sweep/1/reports/metrics.json")
    assert (folder / "sweep/reports/report.html").is_file()
