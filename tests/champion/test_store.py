import errno
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import skops.io
from evenhand.runtime.stage_files.tables import read_schema
from evenhand.stages import champion as champion_stage

from evenhand.champion.predictor import _load_pyfunc
from evenhand.champion.store import load_champion, save_champion
from evenhand.champion.trusted_types import TRUSTED_TYPES
from evenhand.errors import UserError
from evenhand.files import read_json, write_json
from evenhand.project.location import BUNDLED

MODELS = sorted(path.stem for path in (BUNDLED / "conf" / "model").glob("*.yaml"))


# Learners change their insides on narrow tables and on binary ones.
NARROW_BINARY = {"target": "paid", "drop": "[id,colour,day,remark,outcome]"}


@pytest.fixture(scope="module", params=[{}, NARROW_BINARY], ids=["mixed", "narrow_binary"])
def every_model(study_of, request):
    return study_of(f"models=[{','.join(MODELS)}]", "remedies=[none,class_weight]", **request.param)


@pytest.fixture
def folder(study, tmp_path):
    return Path(shutil.copytree(study.paths.champion, tmp_path / "champion"))


def edit_manifest(folder, change):
    manifest = read_json(folder / "champion.json")
    write_json(folder / "champion.json", manifest | change(manifest))


@pytest.mark.parametrize("model", [*MODELS, "auto"])
def test_every_model_is_trusted_and_predicts_as_before_saving(every_model, orders, model, monkeypatch):
    folder = every_model.paths.champion

    def save_with_answers(champion, schema, folder):
        np.save(folder.parent.parent / "before.npy", champion.probabilities(schema.conform(orders)))
        return save_champion(champion, schema, folder)

    monkeypatch.setattr(champion_stage, "save_champion", save_with_answers)
    monkeypatch.setattr(champion_stage, "in_parallel", lambda work, shared, jobs, _: [work(shared, j) for j in jobs])
    weighted = model in ("softmax", "ovr_logistic", "ovo_hinge")  # weights leave routing objects in reductions
    every_model.run(
        "champion", champion=model if model == "auto" else f"{model}+{'class_weight' if weighted else 'none'}"
    )
    missing = set(skops.io.get_untrusted_types(file=folder / "champion.skops")) - TRUSTED_TYPES
    assert not missing, f"Review these and add them to runtime/saved_model/trusted_types.py: {sorted(missing)}"
    champion, schema = load_champion(folder)
    before = np.load(every_model.paths.root / "before.npy")
    np.testing.assert_array_equal(champion.probabilities(schema.conform(orders)), before)


def test_the_mixed_table_has_every_kind_of_column(study):
    assert set(read_schema(study.paths).kinds.values()) == {"number", "category", "date", "text"}


def test_an_own_class_is_not_even_imported_until_it_is_named(folder, importable, monkeypatch):
    from own_learner import OwnLearner

    champion, schema = load_champion(folder)
    champion.members[0].fits[0].estimator = OwnLearner()
    save_champion(champion, schema, folder)
    del sys.modules["own_learner"]
    with pytest.raises(UserError, match=r"--trust own_learner\.OwnLearner "):
        load_champion(folder)
    assert "own_learner" not in sys.modules
    assert load_champion(folder, ["own_learner.OwnLearner"])[0].name == champion.name
    monkeypatch.setenv("EVENHAND_TRUST", "other.Thing,own_learner.OwnLearner")
    assert _load_pyfunc(str(folder)).champion.name == champion.name


def test_other_versions_are_named_and_it_still_loads(folder, capsys):
    load_champion(folder)
    assert capsys.readouterr().err == ""
    edit_manifest(folder, lambda manifest: {"versions": manifest["versions"] | {"scikit-learn": "0.1"}})
    load_champion(folder)
    assert "saved with scikit-learn 0.1 (here: " in capsys.readouterr().err


def test_another_format_is_refused(folder):
    edit_manifest(folder, lambda _: {"format": 99})
    with pytest.raises(UserError, match="has format 99"):
        load_champion(folder)


@pytest.mark.parametrize("name", ["champion.skops", "champion.json"])
def test_a_truncated_champion_is_a_clear_error(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:100])
    with pytest.raises(UserError, match=r"damaged|not a whole champion"):
        load_champion(folder)


def test_a_full_disk_leaves_the_earlier_champion(folder, monkeypatch):
    def fill(_, file, **options):
        file.write_bytes(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    before = {file.name: file.read_bytes() for file in folder.iterdir()}
    champion, schema = load_champion(folder)
    monkeypatch.setattr(skops.io, "dump", fill)
    with pytest.raises(OSError, match="No space"):
        save_champion(replace(champion, name="newer"), schema, folder)
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == before


def test_the_size_is_that_on_disk(folder, tmp_path):
    size = save_champion(*load_champion(folder), tmp_path / "new")
    assert size == sum(file.stat().st_size for file in (tmp_path / "new").iterdir())


def test_pip_is_never_sent_for_evenhand(folder):
    lines = (folder / "requirements.txt").read_text(encoding="utf-8").splitlines()
    assert f"numpy=={np.__version__}" in lines
    assert all(line.startswith("#") for line in lines if "evenhand" in line.lower())
    assert "evenhand" not in (folder / "conda.yaml").read_text(encoding="utf-8")


def test_loading_does_not_import_mlflow(folder):
    code = "import sys, evenhand.champion.predictor as p; p._load_pyfunc(sys.argv[1])"
    code += "; print('mlflow' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code, folder]).strip() == b"False"
