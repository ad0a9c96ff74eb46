from pathlib import Path

import pandas as pd
import pytest

from evenhand.errors import UserError
from evenhand.project.configuration.keywords import request_from_keywords
from evenhand.project.configuration.overrides import as_text
from evenhand.project.location import Project
from evenhand.settings import Cost, DataSettings
from evenhand.stage_settings import STAGE_SETTINGS, of_stage


def test_a_path_is_enough_outside_a_project(folder, ask):
    request = ask("data.path=table.csv")
    assert request.settings.data.target is None
    assert {"majority", "softmax", "xgboost"} <= set(request.settings.models)
    assert (request.execution.out, request.notes) == (folder.path, [])


def test_awkward_text_passes_through_hydra_unchanged(folder, ask):
    names = ["${oc.env:HOME}", "???", "a\\", "\\${x", "it's", 'say "a"', "a<b, c", "no", "010", "null", "한글", " x"]
    costs = "costs=[{truth: >50K, predicted: no, cost: 5}]"
    settings = ask("data.path=~/données (1).csv", "data.target=a b", f"data.drop={as_text(names)}", costs).settings
    assert Path(settings.data.path) == Path.home() / "données (1).csv"
    assert (settings.data.target, list(settings.data.drop)) == ("a b", names)
    assert settings.costs == (Cost(truth=">50K", predicted="no", cost=5),)


def test_params_keep_labels_as_written_and_learner_parameters_typed(project, ask):
    project.write(
        "params.yaml",
        "data: {path: t.csv, target: 1.10, drop: [no, 010, true, 2020-01-01]}\n"
        "costs: [{truth: 1.0, predicted: off, cost: 1e1}]\n"
        "models: tree\nmodel: {tree: {max_depth: null, ccp_alpha: 1e-3, class_weight: {0: 2}}}\n",
    )
    settings = ask().settings
    assert (settings.data.target, settings.data.drop) == ("1.10", ("no", "010", "true", "2020-01-01"))
    assert settings.costs == (Cost(truth="1.0", predicted="off", cost=10),)
    expected = {"max_depth": None, "ccp_alpha": 0.001, "class_weight": {0: 2}}
    assert expected.items() <= settings.model["tree"].parameters.items()


def test_the_command_line_beats_params_which_beats_conf(project, ask):
    project.replace("conf/config.yaml", "  - _self_\n", "  - _self_\nseed: 1\nbeta: 3\nsplit: {folds: 7}\n")
    project.write("params.yaml", "data: {path: t.csv}\nseed: 2\nbeta: 4\npreset: quick\nmodels: null\n")
    request = ask("beta=5", "metric=fbeta_macro")
    settings = request.settings
    assert (settings.split.folds, settings.seed, settings.beta, settings.preset) == (7, 2, 5, "quick")
    assert settings.race.rungs
    assert request.notes == ["params.yaml overrules conf/config.yaml on seed."]


def test_a_setting_without_effect_is_named(project, ask):
    project.write("params.yaml", "data: {path: t.csv}\nmodels: [knn]\nmodel: {knn: {n_neighbors: 99}}\n")
    assert ask("preset=quick", "model.tree.max_depth=2").notes == [
        "model.tree.max_depth has no effect, because this run does not use tree.",
        "params.yaml overrules conf/preset/quick.yaml on models.",
        "params.yaml overrules conf/model/knn.yaml on model.knn.n_neighbors.",
    ]


@pytest.mark.parametrize(
    ("arguments", "idle"),
    [
        (["refits=3", "champion=single"], "refits"),
        (["refits=3", "champion=softmax+none"], "refits"),
        (["tuning.trials=4", "models=majority"], "tuning.trials"),
        (["tuning.models=1"], "tuning.models"),
        (["race.rungs=[100]", "models=tree,knn", "remedies=none"], "race.rungs"),
        (["split.test_size=0.2", "data.test_path=table.csv"], "split.test_size"),
        (["beta=3"], "beta"),
        (["data.sheet=2024"], "data.sheet"),
        (["data.path=t.parquet", "data.separator=;"], "data.separator"),
        (["data.path=t.parquet", "data.encoding=cp1252"], "data.encoding"),
        (["data.path=t.parquet", "data.header=false"], "data.header"),
        (["refits=3", "tuning.trials=4", "tuning.models=1", "race.rungs=[100]", "beta=3", "metric=fbeta_macro"], None),
        (["data.separator=comma", "data.encoding=utf-8", "data.header=true", "split.test_size=0.3"], None),
        (["preset=thorough", "models=majority", "champion=single"], None),
    ],
)
def test_a_setting_that_the_others_leave_idle_is_named(project, ask, arguments, idle):
    project.write_table()
    pd.read_csv("table.csv").to_parquet("t.parquet")
    assert [note.partition(" has no effect")[0] for note in ask(*arguments).notes] == ([idle] if idle else [])


def test_a_default_that_params_spells_out_asks_for_nothing(project, ask):
    project.write("params.yaml", "data: {path: t.csv, test_path: u.csv}\nsplit: {test_size: 0.2}\n")
    assert ask().notes == []
    project.replace("params.yaml", "0.2", "0.3")
    assert ask().notes == ["split.test_size has no effect, because data.test_path gives the test rows."]


def test_python_callers_get_the_same_notes(folder):
    keywords = {"data": {"path": "table", "sheet": "a"}, "refits": 2, "champion": "single"}
    notes = request_from_keywords(Project.around(folder.path), keywords, progress=False).notes
    assert [note.split()[0] for note in notes] == ["data.sheet", "refits"]


@pytest.fixture
def january(project):
    project.replace("conf/config.yaml", "  - _self_\n", "  - _self_\ndata: {group: customer}\n")
    data = "path: jan.csv, target: kind, drop: [refund, id], decimal: comma, separator: ';', test_path: test.csv"
    project.write("params.yaml", f"data: {{{data}}}\nseed: 3\n")
    project.write("jan.csv", "id;customer;kind;size;refund\n1;a;x;1,5;0\n2;b;y;2,5;1\n")
    return project


@pytest.mark.parametrize("own_table_is_there", [True, False])
def test_next_months_table_keeps_every_setting(january, ask, own_table_is_there):
    january.write("feb.csv", "customer;ID;kind;size;refund\na;1;x;1,5;0\nb;2;y;2,5;1\n")
    if not own_table_is_there:
        (january / "jan.csv").unlink()
    request = ask("data.path=feb.csv")
    assert (request.settings.data, request.notes) == (ask().settings.data.model_copy(update={"path": "feb.csv"}), [])


def test_a_later_table_loses_only_what_it_lacks(january, ask):
    january.write("feb.csv", "customer,kind,size,refund\na,x,1,0\nb,y,2,1\n")
    request = ask("data.path=feb.csv")
    data = request.settings.data
    assert (data.drop, data.group, data.separator, data.decimal) == (("refund",), "customer", None, "comma")
    assert request.notes == ["Left out, as not fitting feb.csv: the project's 'id' in data.drop, data.separator."]


def test_another_table_keeps_only_the_columns_that_it_has(january, ask):
    january.write("other.csv", "id,a,b,c,label\n1,1.5,2,3,x\n2,2.5,2,3,y\n")
    settings = ask("data.path=other.csv", "data.time=a").settings
    assert (settings.data, settings.seed) == (DataSettings(path="other.csv", drop=("id",), time="a"), 3)


def test_a_tilde_takes_a_setting_back_to_its_default(project, ask):
    project.write("params.yaml", "data: {path: t.csv, drop: [id]}\nsplit: {folds: 3, repeats: 2}\npreset: quick\n")
    request = ask(
        "~data.drop", "~split", "split.repeats=4", "~race.max_rows", "~model.xgboost.max_depth", "~model.softmax"
    )
    settings = request.settings
    assert (settings.data.drop, settings.split.folds, settings.split.repeats) == ((), 5, 4)
    assert (settings.race.max_rows, bool(settings.race.rungs), request.notes) == (None, True, [])
    assert (
        "max_depth" in ask().settings.model["xgboost"].parameters.keys() - settings.model["xgboost"].parameters.keys()
    )
    assert set(ask().settings.models) - set(settings.models) == {"softmax"}
    assert ask("~preset").settings.preset == "default"


def test_a_chains_parameter_needs_its_steps_number(project, ask):
    project.write("conf/remedy/chain.yaml", "# Two steps\n- _target_: a.B\n- _target_: a.C\n")
    project.write("params.yaml", "data: {path: t.csv}\nremedies: chain\nremedy: {chain: {1: {k: 3}}}\n")
    assert ask("remedy.chain.0.k=2").settings.remedy["chain"].target[0]["k"] == 2
    with pytest.raises(UserError, match=r"as in remedy\.chain\.0\.k\."):
        ask("remedy.chain.k=2")


def test_glob_lists_models_in_a_single_run(project, ask):
    assert ask("models=glob(ov*_logistic)").settings.models == ("ovo_logistic", "ovr_logistic")


def test_a_subfolder_belongs_to_its_project(project, ask, monkeypatch):
    monkeypatch.chdir(project / "conf")
    request = ask()
    assert (Path(request.settings.data.path), request.execution.out) == (project / "table.csv", project.path)


def test_one_file_adds_a_model_outside_a_project(folder, ask):
    folder.write("conf/model/my-bayes.yaml", "_target_: sklearn.naive_bayes.GaussianNB\n")
    settings = ask("data.path=t.csv", "models=my-bayes,tree", "model.my-bayes.var_smoothing=0.5").settings
    assert list(settings.model) == ["my-bayes", "tree"]
    assert settings.model["my-bayes"].parameters == {"var_smoothing": 0.5}


def test_another_programs_files_are_not_taken_for_a_project(folder, ask):
    folder.write("conf/config.yaml", "learning_rate: 0.1\n")
    folder.write("conf/model/tree.yaml", "layers: 50\n")
    folder.write("params.yaml", "epochs: 3\n")
    request = ask("data.path=t.csv", "models=tree")
    assert "layers" not in request.settings.model["tree"].parameters
    assert "params.yaml is not read" in request.notes[0]


def test_a_vote_brings_its_members_and_every_grid_has_none(project, ask):
    train = of_stage(ask("models=voting", "model.voting.members=[knn,tree]", "remedies=smote").settings, "train")
    assert (train.models, list(train.model)) == (("voting",), ["voting", "knn", "tree"])
    assert (train.remedies, list(train.remedy)) == (("smote",), ["smote", "none"])


@pytest.mark.parametrize(
    ("change", "stale"),
    [
        (["jobs=1", "engine=dask", "cache_gb=1", "out=elsewhere", "model.mlp.alpha=1"], []),
        (["metric=mcc"], ["evaluate", "champion", "report", "track"]),
        (["costs={truth: a, predicted: b, cost: 2}"], ["evaluate", "champion", "report", "track"]),
        (["champion=single"], ["champion", "report", "track"]),
        (["model.tree.max_depth=1"], ["train", "champion", "report", "track"]),
    ],
)
def test_a_setting_reaches_only_the_stages_that_read_it(project, ask, change, stale):
    before, after = ask("models=tree").settings, ask("models=tree", *change).settings
    assert [stage for stage in STAGE_SETTINGS if of_stage(before, stage) != of_stage(after, stage)] == stale


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("data.traget=x", "Did you mean 'data.target'"),
        ("folds=3", "Did you mean 'split.folds'"),
        ("model=xgboost", "Set models"),
        ("models=xgbost", "Did you mean 'xgboost'"),
        ("model.xgbost.max_depth=2", "Did you mean 'xgboost'"),
        ("model.voting.members=[softmx]", "Did you mean 'softmax'"),
        ("remedies=[none,smot]", "Did you mean 'smote'"),
        ("preset=quik", "Did you mean 'quick'"),
        ("engine=desk", "Did you mean 'dask'"),
        ("engine.address=tcp://127.0.0.1:8786", "engine=dask"),
        ("metric=f1_marco", "Did you mean 'f1_macro'"),
        ("metric=cost", "needs the cost of each mistake"),
        ("remedies=cost_weight", "needs the cost of each mistake"),
        ("costs=[{truth: a, predicted: b, cots: 5}]", "Did you mean 'cost'"),
        ("costs=5", "needs the keys truth, predicted, cost"),
        ("require=[{label: a}]", "needs a recall, a precision"),
        ("champion=softmax+adasyn", "not a cell"),
        ("split.folds=1", "split.folds cannot be 1"),
        ("seed=1,2", "run -m"),
        ("models=[]", "models is empty"),
        ("~data.dorp", "Did you mean 'data.drop'"),
        ("~model.xgbost.max_depth", "Did you mean 'xgboost'"),
        ("models=glob(nothing*)", "Nothing matches"),
        ("jobs=0", "jobs cannot be 0"),
        ("hydra/launcher=joblib", "run -m"),
    ],
)
def test_a_fault_names_its_fix(project, ask, argument, message):
    with pytest.raises(UserError, match=message):
        ask(argument)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("params.yaml", "data: {path: t.csv}\nsede: 1\n", "in params.yaml.*Did you mean 'seed'"),
        ("params.yaml", "seed: 1\nseed: 2\n", "duplicate key"),
        ("params.yaml", "data: [\n", "Cannot read params.yaml"),
        ("params.yaml", "seed: 1\n", "No table was named"),
        ("conf/preset/default.yaml", "# @package _global_\nmodels: tree\nremedies: none\nsede: 1\n", "mean 'seed'"),
        ("conf/preset/default.yaml", "models: tree\nremedies: none\n", "@package _global_"),
        ("conf/model/tree.yaml", "max_depth: 3\n", "conf/model/tree.yaml needs a value for '_target_'"),
        ("conf/model/tree.yaml", "", "conf/model/tree.yaml needs a value for '_target_'"),
        ("conf/model/tree.yaml", "a: [\n", "tree.yaml"),
        ("conf/model/my model.yaml", "_target_: a.B\n", "Rename"),
    ],
)
def test_a_fault_in_a_file_names_its_fix(project, ask, name, text, message):
    project.write(name, text)
    with pytest.raises(UserError, match=message):
        ask()


def test_a_preset_may_offer_cost_weight_without_costs(project, ask):
    assert "cost_weight" in ask("preset=thorough").settings.remedies
