"""`evenhand run` as a whole process, undisturbed and disturbed."""

import os
import signal
import sys
import time

import psutil
import pytest

ARGUMENTS = ["data.path=données (1).csv", "data.target=kind", "split.folds=3", "remedies=none,smote", "refits=1"]
RUN = ["evenhand", "run", *ARGUMENTS, "models=[softmax,gated]"]
REPEATABLE = ["leaderboard.csv", "per_class.csv", "metrics.json"]
# A user's own class, which tells the test when it is being fitted and then waits for as long as `gate` exists.
GATED = """
import pathlib, time
from sklearn.naive_bayes import GaussianNB

class Gated(GaussianNB):
    def fit(self, X, y, sample_weight=None):
        while pathlib.Path("gate").exists() and any(pathlib.Path(".evenhand").rglob("*.fit")):
            pathlib.Path("waiting").touch()
            time.sleep(0.05)
        return super().fit(X, y, sample_weight)
"""


def furnish(folder):
    folder.write_table("données (1).csv")
    folder.write("own_models.py", GATED)
    folder.write("conf/model/gated.yaml", "_target_: own_models.Gated\n")
    return folder


def results(folder, out):
    return [(folder / out / "reports" / name).read_bytes() for name in REPEATABLE]


@pytest.fixture(scope="module")
def finished(tmp_path_factory, folder_at):
    folder = furnish(folder_at(tmp_path_factory.mktemp("run") / "a földer"))
    folder.printed = folder.call(*RUN, "jobs=1", "out=first")
    return folder


def test_a_run_publishes_every_output_and_says_where(finished):
    names = {path.name for path in (finished / "first/reports").iterdir()}
    assert {*REPEATABLE, "report.html", "report.md", "predictions.parquet", "data.json", "run.json"} <= names
    assert finished.json("first/reports/data.json")["classes"] == {"no": 80, ">50K": 25, "010": 15}
    assert finished.json("first/reports/run.json")["fits"] == {"computed": 12, "reused": 0}
    assert os.path.join("first", "reports", "report.html") in finished.printed  # noqa: PTH118
    assert "failed" not in (finished / "first/reports/leaderboard.csv").read_text(encoding="utf-8")
    assert (finished / "mlflow.db").is_file()
    assert not list(finished.path.rglob("run-*"))


def test_a_bad_table_exits_with_2_and_leaves_the_results(finished):
    before = finished.contents("first/reports", "first/models")
    printed = finished.call(*RUN, "data.target=knid", "out=first", status=2)
    assert "'kind'" in printed
    assert "Traceback" not in printed
    assert finished.contents("first/reports", "first/models") == before


@pytest.mark.skipif(sys.platform != "linux", reason="limits the address space")
def test_a_chart_renderer_that_aborts_costs_no_result(finished):
    printed = finished.call("sh", "-c", 'ulimit -v 16000000 && exec "$@"', "sh", *RUN, "jobs=1", "out=limited")
    assert "the chart renderer failed" in printed
    assert results(finished, "limited") == results(finished, "first")
    assert "Registry: version 1" in printed


def test_two_runs_at_once_in_a_new_folder_match_a_lone_run_with_other_jobs(finished, folder):
    furnish(folder)
    processes = [folder.start(*RUN, "jobs=2", "out=same") for _ in range(2)]
    printed = [process.communicate()[0] for process in processes]
    assert [process.returncode for process in processes] == [0, 0], printed
    assert "Warning" not in "".join(printed)
    assert results(folder, "same") == results(finished, "first")


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
def test_after_ctrl_c_and_a_kill_the_next_run_resumes(finished, folder):
    furnish(folder).write("gate", "")
    for number, status in ((signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)):
        (folder / "waiting").unlink(missing_ok=True)
        process = folder.start(*RUN, "jobs=2", "out=out")
        while not (folder / "waiting").exists():
            assert process.poll() is None, process.communicate()[0]
            time.sleep(0.05)
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(number)
        printed = process.communicate(timeout=60)[0]  # ends only once every child has closed its end of the pipe
        assert (process.returncode, "Traceback" in printed) == (status, False), printed
        assert children
        assert not (folder / "out/reports").exists()
    (folder / "gate").unlink()
    folder.call(*RUN, "out=out")
    assert folder.json("out/reports/run.json")["fits"]["reused"] > 0
    assert results(folder, "out") == results(finished, "first")
    assert not list(folder.path.rglob("run-*"))
