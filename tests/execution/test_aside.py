import os
import signal
from contextlib import closing

import pytest

from evenhand.execution.aside import Aside


def test_calls_run_in_order_in_another_process(tmp_path):
    with closing(Aside(jobs=2)) as aside:
        aside.start(lambda: (tmp_path / "pid").write_text(str(os.getpid())))
        aside.start((tmp_path / "pid").read_text)
        assert int(aside.wait()) != os.getpid()


def test_with_one_job_a_call_waits_to_be_asked_for(tmp_path):
    with closing(Aside(jobs=1)) as aside:
        aside.start((tmp_path / "done").touch)
        aside.start(os.getpid)
        assert not (tmp_path / "done").exists()
        assert aside.wait() == os.getpid()
        assert (tmp_path / "done").exists()


def test_the_caller_does_what_a_killed_process_left():
    with closing(Aside(jobs=2)) as aside:
        aside.start(os.getpid)
        os.kill(aside.wait(), signal.SIGKILL)
        aside.start(os.getpid)
        assert aside.wait() == os.getpid()


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_error_reaches_the_caller(jobs):
    with closing(Aside(jobs)) as aside:
        aside.start(lambda: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            aside.wait()
