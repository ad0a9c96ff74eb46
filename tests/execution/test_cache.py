import os
import shutil
import subprocess

import numpy as np
import pytest

from evenhand.execution.cache import FitCache

SCORES = np.arange(12, dtype=np.float32).reshape(4, 3)


@pytest.fixture
def cache(tmp_path):
    cache = FitCache(tmp_path / "fits", limit_gb=1)
    cache.put("a/../key", SCORES, {"seconds": np.float32(0.5), "note": "é\n"})
    return cache


def test_an_entry_comes_back_whole(cache):
    scores, facts = cache.get("a/../key")
    np.testing.assert_array_equal(scores, SCORES, strict=True)
    assert facts == {"seconds": 0.5, "note": "é\n"}
    assert cache.get("another") is None


def test_every_truncation_and_every_changed_byte_is_a_miss(cache):
    (file,) = cache.folder.glob("*.fit")
    whole = file.read_bytes()
    for at in range(len(whole)):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            file.write_bytes(damaged)
            assert cache.get("a/../key") is None


def test_the_least_recently_used_go_first(tmp_path):
    cache = FitCache(tmp_path, limit_gb=20_000 / 1e9)
    for age, key in enumerate("abc"):
        before = set(tmp_path.glob("*.fit"))
        cache.put(key, np.zeros(1000), {})  # 8,000 bytes, so two fit
        os.utime((set(tmp_path.glob("*.fit")) - before).pop(), (age, age))
    cache.get("a")
    cache.prune()
    assert [key for key in "abc" if cache.get(key)] == ["a", "c"]


def test_pruning_takes_abandoned_writes_and_nothing_else(cache):
    old, fresh, foreign = (cache.folder / name for name in (".x.partial", ".y.partial", "notes.txt"))
    for file in (old, fresh, foreign):
        file.touch()
    for file in (old, foreign):
        os.utime(file, (0, 0))
    cache.prune()
    assert [file.exists() for file in (old, fresh, foreign)] == [False, True, True]


def test_the_folder_may_vanish(cache):
    shutil.rmtree(cache.folder)
    cache.prune()
    assert cache.get("a/../key") is None
    cache.put("b", SCORES, {})
    assert cache.get("b") is not None


def test_git_ignores_it(cache, tmp_path):
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=tmp_path) == b""
