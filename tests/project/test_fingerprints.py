from evenhand.execution.digests import own_code
from evenhand.project.location import BUNDLED
from evenhand.project.stages import fingerprints as module
from evenhand.project.stages.fingerprints import Inputs
from evenhand.stage_settings import STAGE_SETTINGS


def fingerprints(settings, root):
    return Inputs.of(settings, root).fingerprints()


def changed(before, after):
    return [stage for stage in STAGE_SETTINGS if before[stage] != after[stage]]


def test_a_users_class_is_followed_into_the_modules_that_it_imports(project, ask, monkeypatch):
    project.write("conf/model/mine.yaml", "_target_: sklearn.pipeline.Pipeline\nsteps: [[a, {_target_: own_a.A}]]\n")
    project.write("own_a.py", "import json\nfrom own_b import B\nraise SystemExit('must not be imported')\n")
    project.write("own_b.py", "B = 1\n")
    monkeypatch.syspath_prepend(project.path)
    settings = ask("models=mine").settings
    before = fingerprints(settings, project.path)
    project.write("own_b.py", "B = 2\n")
    assert changed(before, fingerprints(settings, project.path)) == ["train", "champion"]


def test_an_installed_class_is_known_by_its_version():
    import joblib

    assert own_code([{"_target_": "joblib.Memory"}]) == {"joblib": joblib.__version__}


def test_the_test_tables_content_counts(project, ask):
    project.write("test.csv", "a,b\n1,2\n")
    settings = ask("data.test_path=test.csv").settings
    before = fingerprints(settings, project.path)
    project.write("test.csv", "a,b\n1,3\n")
    assert changed(before, fingerprints(settings, project.path)) == ["prepare"]


def test_an_upgrade_makes_every_stage_stale_unless_dvc_watches_the_source(project, ask, monkeypatch):
    settings = ask().settings
    assert "evenhand" not in fingerprints(settings, BUNDLED)["train"]
    monkeypatch.setattr(module, "PACKAGE", project / "installed")
    project.write("installed/report/templates/page.html", "old")
    before = fingerprints(settings, project.path)
    project.write("installed/report/templates/page.html", "new")
    assert changed(before, fingerprints(settings, project.path)) == list(STAGE_SETTINGS)
