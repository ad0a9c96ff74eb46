import runpy
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, precision_score, recall_score

from evenhand.scoring.gaps import find_gaps
from evenhand.scoring.segments import score_segments, segment_values

simulation = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "segments.py")))
World = simulation.World


@pytest.mark.parametrize("real_shares", [None, (0.98, 0.015, 0.005)])
def test_each_value_scores_as_in_scikit_learn(real_shares):
    predictions, (values,) = simulation.simulate(World(600, sizes=(3, 1), repeats=2, real_shares=real_shares), 0)
    segments = score_segments(predictions, pd.DataFrame({"shop": np.array(["a", "b"])[values]}), [2], seed=0)
    assert [own.value for own in segments] == ["a", "b"]
    assert sum(own.rows for own in segments) == 600
    for at, segment in enumerate(segments):
        own = predictions.take(values == at)
        pair, weights, rare = (own.truth, own.predicted), own.weights, segment.classes[2]
        for average in ("macro", "weighted"):
            low, value, high = (segment.scores[f"f1_{average}{end}"] for end in ("_low", "", "_high"))
            assert low < value == pytest.approx(f1_score(*pair, average=average, sample_weight=weights))
            assert value < high
        assert rare.recall.value == pytest.approx(recall_score(*pair, average=None, sample_weight=weights)[2])
        assert rare.precision.value == pytest.approx(precision_score(*pair, average=None, sample_weight=weights)[2])
        assert rare.flag_rate.value == pytest.approx(np.average(own.predicted == 2, weights=weights))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["Ward 10", "ward 9", None, "Ward 10", "annexe"], ["annexe", "ward 9", "Ward 10", "(blank)"]),
        (["10", "9", "10", "-1.5"], ["-1.5", "9", "10"]),
        ([None, None], ["(blank)"]),
        ([*map(str, range(20, 0, -1)), None], ["1 to 4", "5 to 8", "9 to 12", "13 to 16", "17 to 20", "(blank)"]),
        ([f"shop {at:03}" for at in range(300)], [*(f"shop {at:03}" for at in range(200)), "(other values)"]),
    ],
)
def test_every_row_gets_a_value_and_the_values_are_in_order(cells, values):
    found = segment_values(pd.Series(cells, dtype="str"))
    assert list(found.categories) == values
    assert found.codes.min() == 0


@pytest.mark.parametrize(
    "world",
    [
        World(600, sizes=(80, 15, 4, 1)),
        World(600, sizes=tuple(1 / np.arange(1, 41))),
        World(600, sizes=(5, 3, 2), group=10),
        World(300, sizes=(5, 3, 2), repeats=3),
        World(600, sizes=(5, 3, 2), own_mix=True),
        World(600, shares=(3, 1), sizes=(5, 3, 2), strength=0.4, learner=simulation.LINEAR),
    ],
)
def test_equal_segments_are_seldom_called_different(world):
    assert sum(bool(simulation.gaps_in(world, seed)) for seed in range(40)) <= 2


def test_groups_taken_for_independent_rows_would_raise_false_alarms():
    runs = [simulation.simulate(World(600, sizes=(5, 3, 2), group=10), seed) for seed in range(20)]
    alarms = [find_gaps(replace(own, groups=own.positions), columns, range(3))[0] for own, columns in runs]
    assert sum(map(bool, alarms)) >= 10


def test_only_the_worse_segment_is_named():
    gaps = simulation.gaps_in(World(sizes=(1, 1, 1), harder=0), seed=0)
    assert {gap.value for gap in gaps} == {2}
    assert all(gap.found < gap.usual for gap in gaps if gap.measure in ("accuracy", "recall"))
    assert {"accuracy", "recall"} <= {gap.measure for gap in gaps}


def test_probabilities_that_are_too_low_in_one_segment_are_named():
    predictions, (values,) = simulation.simulate(World(shares=(0.7, 0.3), sizes=(2, 1)), 0)
    low = predictions.probabilities[:, 1] * np.where(values, 0.5, 1)
    ((gap,),) = find_gaps(replace(predictions, probabilities=np.column_stack([1 - low, low])), [values], [1])
    assert (gap.value, gap.measure, gap.found) == (
        1,
        "calibration",
        pytest.approx(predictions.truth[values == 1].mean()),
    )
