import sys

from evenhand.execution import progress
from evenhand.execution.progress import Progress


def test_a_log_gets_a_few_lines_with_the_time_left(capsys, monkeypatch):
    clock = [0]
    monkeypatch.setattr(progress.time, "monotonic", lambda: clock[0])
    with Progress(100, 100, "Training") as shown:
        for clock[0] in range(1, 101):
            shown.advance(1)
    lines = capsys.readouterr().err.splitlines()
    assert lines[1] == "Training: 20 of 100 fits, about 01:20 left"
    assert lines[-1] == "Training: 100 of 100 fits in 100.0 s"
    assert len(lines) == 6


def test_a_terminal_gets_a_bar(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with Progress(2, 2, "Training") as shown:
        shown.advance(1)
    assert "\rTraining: 0 of 2 fits   0%|" in capsys.readouterr().err


def test_no_fits_no_lines(capsys):
    with Progress(0, 0, "Training"):
        pass
    assert capsys.readouterr().err == ""
