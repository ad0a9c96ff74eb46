import errno
import shutil
import signal

import pytest

from evenhand.errors import UserError
from evenhand.project.output_folder import OutputFolder

FIRST = {"reports/metrics.json": "1", "reports/figures/old.png": "1", "models/champion/MLmodel": "1"}
SECOND = {"reports/metrics.json": "2", "reports/figures/new.png": "2", "models/champion/MLmodel": "2"}


def publish(folder, files, **options):
    out = OutputFolder(folder.path, **options)
    out.check_free()
    with out.scratch() as root:
        for name, text in files.items():
            folder.write(root / name, text)
        out.publish(root)


def visible(folder):
    return {name: text.decode() for name, text in folder.contents("reports", "models").items() if "/." not in name}


def test_new_results_replace_the_old_and_leave_the_users_files(folder):
    theirs = {"reports/notes.txt": "mine", "reports/figures/logo.png": "mine", "models/champion/card.md": "mine"}
    publish(folder, FIRST)
    for name, text in theirs.items():
        folder.write(name, text)
    publish(folder, SECOND)
    assert visible(folder) == SECOND | theirs
    assert not list(folder.path.rglob("run-*"))


@pytest.mark.parametrize("name", ["reports/report.md", "models/champion/MLmodel", "reports", "reports/figures/new.png"])
def test_a_file_of_the_users_is_never_overwritten(folder, name):
    folder.write(name, "mine")
    with pytest.raises(UserError, match="did not write"):
        publish(folder, SECOND)
    assert {key: text for key, text in folder.contents(".").items() if key[0] != "."} == {name: b"mine"}


def test_either_folder_can_be_deleted_alone(folder):
    publish(folder, FIRST)
    shutil.rmtree(folder / "reports")
    publish(folder, SECOND)
    assert visible(folder) == SECOND


def test_a_project_takes_over_from_dvc_but_deletes_nothing(folder):
    folder.write("reports/metrics.json", "from dvc")
    folder.write("reports/notes.txt", "mine")
    publish(folder, SECOND, is_project=True)
    assert visible(folder) == SECOND | {"reports/notes.txt": "mine"}


def test_a_full_disk_leaves_the_old_results(folder, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    publish(folder, FIRST)
    monkeypatch.setattr(shutil, "copyfile", full)
    with pytest.raises(OSError) as raised:
        publish(folder, SECOND)
    assert raised.value.errno == errno.ENOSPC
    assert visible(folder) == FIRST


def test_ctrl_c_waits_until_the_set_is_whole(folder, monkeypatch):
    publish(folder, FIRST)
    move = shutil.move
    monkeypatch.setattr(shutil, "move", lambda *paths: (move(*paths), signal.raise_signal(signal.SIGINT)))
    with pytest.raises(KeyboardInterrupt):
        publish(folder, SECOND)
    assert visible(folder) == SECOND


@pytest.mark.parametrize("moves", range(7))
def test_a_set_that_was_cut_short_has_no_metrics_and_is_mended(folder, monkeypatch, moves):
    publish(folder, FIRST)
    move, allowed = shutil.move, iter(range(moves))
    with monkeypatch.context() as patch, pytest.raises((StopIteration, RuntimeError)):
        patch.setattr(shutil, "move", lambda *paths: (next(allowed), move(*paths)))
        publish(folder, SECOND)
    left = visible(folder)
    assert left in (FIRST, SECOND) or ("reports/metrics.json" not in left and left.items() <= SECOND.items())
    publish(folder, SECOND)
    assert visible(folder) == SECOND


def test_a_dead_runs_scratch_is_cleared_and_a_live_ones_is_not(folder):
    out = OutputFolder(folder.path)
    with out.scratch() as live:
        dead = live.with_name("run-dead")
        folder.write(dead / "data" / "big", "x")
        with out.scratch():
            assert (live.exists(), dead.exists()) == (True, False)
