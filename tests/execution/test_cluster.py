"""A cluster on other machines than the client's."""

from evenhand.execution import fit_runner
from evenhand.versions import installed


def test_a_mac_uses_linux_workers_through_a_scheduler_without_evenhand(
    study, orders, port, started, tmp_path, monkeypatch
):
    def as_on_a_mac(*names):
        found = installed(*names)
        xgboost = {"xgboost": found.pop("xgboost-cpu")} if "xgboost-cpu" in found else {}
        return {name: version for name, version in found.items() if "intelex" not in name} | xgboost

    monkeypatch.setattr(fit_runner, "installed", as_on_a_mac)
    monkeypatch.setattr(fit_runner, "ACCELERATED", False)
    monkeypatch.setattr(fit_runner.platform, "machine", lambda: "arm64")
    monkeypatch.setattr(fit_runner, "_fitting_code", fit_runner._fitting_code.__wrapped__)
    (tmp_path / "bare").mkdir()
    (tmp_path / "bare" / "evenhand.py").write_text("raise ImportError('The scheduler has no Evenhand.')\n")
    address, local = f"tcp://127.0.0.1:{port}", ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0")
    table = orders.rename(columns={"outcome": "label"})
    grid = ("models=softmax", "remedies=none", "split.folds=2", "refits=1")
    with (
        started("dask", "scheduler", "--port", port, "--no-dashboard", *local, port=port, cwd=tmp_path / "bare"),
        started("dask", "worker", address, "--nthreads", 1, "--no-nanny", *local),
    ):
        remote = study(table, *grid, "engine=dask", f"engine.address={address}")
    here = study(table, *grid)
    assert remote.board.equals(here.board)
    assert (remote.computed, here.computed) == (2, 2)  # another platform's fits are not taken for this one's
