import errno
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from zipfile import ZipFile

import numpy as np
import pytest
import skops.io
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from evenhand.champion.model import Member
from evenhand.champion.packing import TAG_OF, pack, unpack
from evenhand.champion.refitting import fit_portable
from evenhand.champion.store import load_champion, save_champion
from evenhand.errors import UserError
from evenhand.files import read_json, write_json
from evenhand.learning.learners.forest import Forest
from evenhand.learning.remedies import apply_remedy
from evenhand.pyfunc import _load_pyfunc


@pytest.fixture
def folder(shared_study, tmp_path):
    save_champion(shared_study.predictor, tmp_path / "champion")
    return tmp_path / "champion"


def holding(predictor, fitted=None, **changes):
    """The predictor with another fit as its only member."""
    member = predictor.champion.members[0]
    member = replace(member, fits=[replace(fitted or member.fits[0], **changes)])
    return replace(predictor, champion=replace(predictor.champion, members=[member]))


def edit_manifest(folder, change):
    manifest = read_json(folder / "champion.json")
    write_json(folder / "champion.json", manifest | change(manifest))


# A member may take a shortcut, which must give the library's own scores.
# Learners change their insides on binary tables, and weights leave routing objects in reductions.
@pytest.mark.parametrize(("sizes", "remedy"), [([40, 20, 10], "none"), ([40, 15], "class_weight")])
def test_every_learner_is_trusted_and_scores_as_before(
    each_learner, sizes, remedy, blobs, remedies, shared_study, tmp_path
):
    rows = blobs(sizes)
    fitted = fit_portable(each_learner, rows, apply_remedy(remedies[remedy], rows, 0), 0)
    save_champion(holding(shared_study.predictor, fitted), tmp_path)
    loaded = load_champion(tmp_path).champion.members[0].fits[0]
    np.testing.assert_array_equal(loaded.scores(rows.matrix), fitted.scores(rows.matrix))
    np.testing.assert_allclose(Member([loaded], None).scores(rows.matrix), fitted.scores(rows.matrix), atol=1e-7)
    with ZipFile(tmp_path / "champion.skops") as weights:
        assert b'"evenhand.' not in weights.read("schema.json")


def test_a_champion_with_every_kind_of_column_comes_back_whole(shared_study, folder, orders):
    saved, loaded = shared_study.predictor, load_champion(folder)
    assert set(saved.schema.kinds.values()) == {"number", "category", "date", "text"}
    assert (loaded.schema, loaded.settings, loaded.profile) == (saved.schema, saved.settings, saved.profile)
    assert loaded.predict(orders).equals(saved.predict(orders))


def test_every_tag_names_something():
    assert all(resolve_name(name).__module__ == name.rpartition(".")[0] for name in TAG_OF)


def test_a_field_newer_than_the_file_takes_its_default(shared_study):
    packed = pack(replace(shared_study.predictor.champion, review_bar=0.5))
    del packed["content"]["review_bar"]
    assert vars(unpack(packed))["review_bar"] is None


@pytest.mark.parametrize("kind", [RandomForestClassifier, ExtraTreesClassifier])
def test_a_forest_is_stored_in_few_pieces_and_loses_nothing(kind, blobs):
    rows = blobs([200, 50, 20], apart=1)
    forest = kind(30, random_state=0).fit(rows.matrix, rows.labels, np.linspace(0.1, 1, 270))
    packed = skops.io.dumps(pack(forest))
    assert len(packed) < len(skops.io.dumps(forest)) / 2
    back = unpack(skops.io.loads(packed, trusted=["sklearn.tree._tree.Tree"]))
    for old, new in zip(forest.estimators_, back.estimators_, strict=True):
        assert old.get_params() == new.get_params()
        np.testing.assert_equal(new.tree_.__getstate__(), old.tree_.__getstate__())


def test_the_kinds_of_many_columns_are_stored_as_one_piece_and_keep_their_order():
    kinds = {f"größe {-number}": "date" if number % 3 else "number" for number in range(1000)}
    packed = skops.io.dumps(pack(kinds))
    assert len(packed) < len(skops.io.dumps(kinds)) / 5
    assert list(unpack(skops.io.loads(packed)).items()) == list(kinds.items())


def test_a_forest_inside_a_pipeline_is_saved_as_plain_trees(shared_study, blobs, tmp_path):
    rows = blobs([40, 20, 10])
    pipeline = make_pipeline(Forest(5, random_state=0)).fit(rows.matrix, rows.labels)
    save_champion(holding(shared_study.predictor, estimator=pipeline), tmp_path)
    loaded = load_champion(tmp_path).champion.members[0].fits[0].estimator
    assert type(loaded[0]) is RandomForestClassifier
    assert (loaded.predict(rows.matrix) == pipeline.predict(rows.matrix)).all()


def test_an_own_class_is_not_even_imported_until_it_is_named(shared_study, tmp_path, importable, monkeypatch):
    from own_learner import OwnLearner

    save_champion(holding(shared_study.predictor, estimator=OwnLearner()), tmp_path)
    del sys.modules["own_learner"]
    with pytest.raises(UserError, match=r"--trust own_learner\.OwnLearner "):
        load_champion(tmp_path)
    assert "own_learner" not in sys.modules
    assert load_champion(tmp_path, ["own_learner.OwnLearner"]).champion.name == shared_study.verdict.name
    monkeypatch.setenv("EVENHAND_TRUST", "other.Thing,own_learner.OwnLearner")
    _load_pyfunc(str(tmp_path))


def test_a_class_from_a_notebook_loads_where_it_is_defined(shared_study, tmp_path, monkeypatch):
    cell = type("FromCell", (GaussianNB,), {"__module__": "__main__"})
    with monkeypatch.context() as notebook:
        notebook.setattr(sys.modules["__main__"], "FromCell", cell, raising=False)
        save_champion(holding(shared_study.predictor, estimator=cell()), tmp_path)
        assert type(load_champion(tmp_path, ["__main__.FromCell"]).champion.members[0].fits[0].estimator) is cell
    with pytest.raises(UserError, match="needs FromCell, which a notebook or script defined"):
        load_champion(tmp_path, ["__main__.FromCell"])


@pytest.mark.parametrize(
    ("part", "message"),
    [
        (lambda x: x, "<lambda>.*top level"),
        (type("Inner", (), {})(), "Inner.*top level"),
        (threading.Lock(), "__getstate__"),
    ],
    ids=["lambda", "local class", "lock"],
)
def test_what_cannot_be_saved_is_named(shared_study, tmp_path, part, message):
    estimator = make_pipeline(FunctionTransformer(part), GaussianNB())
    with pytest.raises(UserError, match=f"cannot be saved.*{message}"):
        save_champion(holding(shared_study.predictor, estimator=estimator), tmp_path)
    assert not list(tmp_path.iterdir())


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
    def fill(path, content, write=Path.write_bytes):
        write(path, content[:100])
        if "MLmodel" in path.name:
            raise OSError(errno.ENOSPC, "No space left on device")

    before, predictor = {file.name: file.read_bytes() for file in folder.iterdir()}, load_champion(folder)
    monkeypatch.setattr(Path, "write_bytes", fill)
    with pytest.raises(OSError, match="No space"):
        save_champion(holding(predictor), folder)
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == before


def test_loading_imports_none_of_the_project_tools(folder):
    code = "import sys, evenhand; evenhand.load(sys.argv[1]); print({'mlflow', 'dvc', 'hydra'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code, folder]).strip() == b"set()"
