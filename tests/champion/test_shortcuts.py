"""One row through a booster's flat trees gets the library's own probabilities."""

import numpy as np
import pytest

from evenhand.champion.shortcuts import quickest
from evenhand.learning.estimators import build
from evenhand.learning.stopping import boost_until_no_gain

pytestmark = pytest.mark.filterwarnings("ignore")


def row_by_row(estimator, matrix):
    quick = quickest(estimator)
    return np.vstack([quick.predict_proba(row[None]) for row in matrix])


@pytest.mark.parametrize("name", ["xgboost", "lightgbm"])
@pytest.mark.parametrize("sizes", [[200, 100], [150, 100, 50]])
@pytest.mark.parametrize("stopped", [False, True])
def test_it_agrees_without_asking_the_library(name, sizes, stopped, models, blobs):
    rows, booster = blobs(sizes, apart=0.5), build(models[name], seed=0).set_params(n_estimators=40)
    if stopped:
        boost_until_no_gain(booster, rows.matrix, rows.labels, np.ones(300), np.arange(300) % 3 == 0, patience=2)
    else:
        booster.fit(rows.matrix, rows.labels)
    expected, booster.predict_proba = booster.predict_proba(rows.matrix), None
    np.testing.assert_allclose(row_by_row(booster, rows.matrix), expected, atol=1e-6)  # these rows lie on the limits


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("xgboost", {"booster": "dart", "rate_drop": 0.5}),
        ("xgboost", {"booster": "gblinear"}),
        ("xgboost", {"missing": 0}),
        ("xgboost", {"num_parallel_tree": 2}),
        ("xgboost", {"gamma": 1e9}),
        ("lightgbm", {"boosting_type": "rf", "subsample": 0.5, "subsample_freq": 1}),
        ("lightgbm", {"boosting_type": "dart"}),
        ("lightgbm", {"zero_as_missing": True}),
        ("lightgbm", {"linear_tree": True}),
        ("lightgbm", {"sigmoid": 1.5}),
        ("lightgbm", {"min_child_samples": 1000}),
    ],
)
def test_unusual_boosters_agree_too(name, parameters, models, blobs):
    rows, booster = blobs([100, 60], apart=0.5), build(models[name], seed=0).set_params(n_estimators=6, **parameters)
    booster.fit(rows.matrix, rows.labels)
    np.testing.assert_allclose(
        row_by_row(booster, rows.matrix[::3]), booster.predict_proba(rows.matrix[::3]), atol=1e-6
    )
