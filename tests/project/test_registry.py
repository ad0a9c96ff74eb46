"""Whose entry a champion joins, and when it takes the alias."""

import shutil
from dataclasses import replace

import pytest

from evenhand.project.paths import Paths
from evenhand.project.tracking.describing import describe
from evenhand.project.tracking.recorder import record
from evenhand.project.tracking.store import LocalStore
from evenhand.settings import RegistrySettings


@pytest.fixture
def register(shared_study, home):
    """Records a champion like the shared study's, but for the given differences, and gives what was said."""
    study, numbers = shared_study, iter(range(100))
    usual = describe(study.comparison, study.paths, study.execution)

    def register(score=0.7, name=None, promote="auto", metric="f1_macro", costs="[]", **changes):
        ends = {"": score, "_low": score - 0.05, "_high": score + 0.05}
        metrics = {
            f"expected_{key}{end}": ends[end] if key == metric else 0.7 for key in ("f1_macro", "cost") for end in ends
        }
        parent = replace(usual.parent, metrics=metrics, params={"costs": costs})
        own = {"parent": parent, "cells": [], "reports": [study.paths.reports / "data.json"], "metric": metric}
        own |= {"identity": str(next(numbers)), "registry": RegistrySettings(name=name, promote=promote)}
        return record(home.path, replace(usual, **own | changes))[-1]

    register.problem = usual.problem
    return register


def test_the_alias_moves_unless_the_champion_is_clearly_worse(register, home):
    assert register(0.7) == "Registry: version 1 of orders is now models:/orders@champion"
    assert "in place of version 1" in register(0.66)
    assert (
        "stays with version 2, as this champion is clearly worse (expected f1_macro 0.600 against 0.660)"
        in register(0.6)
    )
    assert home.holder() == 2


def test_a_lower_cost_is_better_but_only_under_the_same_costs(register, home):
    holders = []
    for cost, costs in [(0.5, "a"), (0.2, "a"), (0.5, "a"), (9, "b")]:
        register(cost, metric="cost", costs=costs)
        holders.append(home.holder())
    assert holders == [1, 2, 2, 4]


def test_a_champion_no_better_than_chance_never_takes_the_alias(study_of_orders, shared_study, home, capsys):
    home.track(study_of_orders("models=majority", "remedies=none"), paths=shared_study.paths)
    assert "was not set, as this champion does no better than chance" in capsys.readouterr().out
    assert home.holder() is None


def test_promote_overrules_the_scores_and_adds_no_version_for_the_same_results(register, home):
    register(0.7)
    assert "registry.promote is never" in register(0.9, promote="never")
    register(0.1, identity="worse", beats_chance=False)
    assert home.holder() == 1
    register(0.1, identity="worse", beats_chance=False, promote="always")
    assert (home.holder(), len(home.client.search_model_versions())) == (3, 3)


def test_a_model_that_the_user_registered_is_not_touched(register, home):
    with LocalStore.of(home.path).opened() as client:
        client.create_registered_model("orders")
        client.create_registered_model("orders-2")
        client.create_model_version("orders", "theirs", client.create_run("0").info.run_id)
        client.set_registered_model_alias("orders", "champion", "1")
    for version in (1, 2):
        assert f"version {version} of orders-3 is now" in register(promote="always")
    assert len(home.client.search_model_versions("name = 'orders'")) == home.holder() == 1
    assert "version 2 of orders. The alias champion stays with version 1, as that version is not" in register(
        name="orders"
    )


def test_another_problem_under_the_same_file_name_gets_its_own_entry(register):
    usual = register.problem
    register()
    for change in ({"target": "other"}, {"classes": ["cat", "dog"]}, {"columns": ["a", "b", *usual.columns[:2]]}):
        assert "of orders-" in register(problem=replace(usual, **change))
    later = replace(usual, columns=[*usual.columns, "new"], classes=[*usual.classes, "rare"])
    assert "version 2 of orders is now" in register(problem=later)


def test_only_the_workspaces_own_runs_move_the_alias(shared_study, home):
    home.track(shared_study)
    for seed in (1, 2):
        home.track(shared_study, seed=seed, sweep="Anna's sweep", varied={"seed": str(seed)})
    queued = shutil.copytree(shared_study.paths.root, home.path / ".dvc" / "tmp" / "exps" / "tmp1")
    home.track(shared_study, seed=3, paths=Paths(queued))
    assert home.holder() == 1
    (sweep,) = home.runs("sweep")
    jobs = [run for run in home.runs("comparison") if run.data.tags.get("mlflow.parentRunId") == sweep.info.run_id]
    assert sorted(job.info.run_name for job in jobs) == ["orders: seed=1", "orders: seed=2"]
    home.track(shared_study, seed=3)  # the queued experiment, applied
    assert home.holder() == len(home.runs("comparison")) == 4
