from types import SimpleNamespace

import numpy as np
import pytest

from evenhand.table.embargo import before_a_gap


@pytest.mark.parametrize(("run", "streams", "least", "most"), [(1, 1, 0, 0), (30, 1, 22, 30), (10, 5, 35, 50)])
def test_the_gap_is_as_long_as_labels_stay_alike(run, streams, least, most):
    random = np.random.default_rng(0)
    labels = random.integers(3, size=(12_000, streams)).repeat(run, axis=0).ravel()[:12_000]
    times = random.permutation(len(labels))
    table, learned = SimpleNamespace(times=times, labels=labels[times]), np.flatnonzero(times < 10_000)
    kept = before_a_gap(table, learned, np.flatnonzero(times >= 10_000))
    assert least <= len(learned) - len(kept) <= most and times[kept].max() == len(kept) - 1
