import pytest
import sklearn

from evenhand.runtime.files import write_json
from evenhand.runtime.paths import Paths
from evenhand.runtime.stage_files.journal import note, run_record


@pytest.fixture
def paths(tmp_path):
    paths = Paths(tmp_path, tmp_path)
    write_json(paths.training, {"fits": 10, "backends": {"forest": "scikit-learn"}})
    return paths


def test_notes_of_one_stage_add_up(paths):
    note(paths, "train", computed=3, reused=7)
    note(paths, "train", seconds=1.5)
    record = run_record(paths)
    assert record["fits"] == {"computed": 3, "reused": 7}
    assert record["seconds"] == {"train": 1.5}
    assert record["backends"] == {"forest": "scikit-learn"}
    assert record["versions"]["scikit-learn"] == sklearn.__version__


def test_a_skipped_train_stage_reused_every_fit(paths):
    assert run_record(paths)["fits"] == {"computed": 0, "reused": 10}
