import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import evenhand
from evenhand.project.configuration.keys import DEFAULTS

TINY = {"models": ["softmax"], "remedies": ["none"], "split": {"folds": 2}, "jobs": 1, "cache_gb": 0}


@parametrize_with_checks([evenhand.EvenhandClassifier(**TINY)])
def test_scikit_learns_contract(estimator, check):
    check(estimator)


def test_it_takes_every_setting_that_bears_on_a_fit():
    sections = {key.partition(".")[0] for key in DEFAULTS} - {"out", "registry"}
    assert set(evenhand.EvenhandClassifier().get_params()) == sections | {"model", "remedy", "progress"}


def test_it_can_be_cross_validated_in_a_pipeline_on_two_cores(frame):
    table = frame((120, 40), apart=2, labels=[10, 2])
    pipeline = make_pipeline(StandardScaler(), evenhand.EvenhandClassifier(**TINY | {"jobs": 2}))
    assert cross_val_score(pipeline, table[["x", "y"]], table.label, cv=2, scoring="roc_auc", n_jobs=2).min() > 0.95


@pytest.mark.parametrize("saved", [False, True])
def test_a_clone_of_a_champion_makes_the_same_comparison(frame, tmp_path, saved):
    table = frame((90, 30)).assign(leak=lambda rows: (rows.label == "a") + rows.x / 100)
    result = evenhand.compare(table, target="label", data={"drop": ["leak"]}, metric="mcc", **TINY)
    champion = result.champion
    if saved:
        result.save(tmp_path)
        champion = evenhand.load(tmp_path / "models" / "champion").set_params(jobs=1, cache_gb=0)
    again = clone(champion).fit(table.drop(columns="label"), table.label)
    assert again.metrics_ == result.metrics
    np.testing.assert_allclose(pickle.loads(pickle.dumps(again)).predict_proba(table), champion.predict_proba(table))
