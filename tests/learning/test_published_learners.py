"""A learner's name means that method, and each of its settings counts."""

from dataclasses import replace

import lightgbm
import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier
from sklearn.svm import SVC

from evenhand.errors import UserError
from evenhand.learning.booster_names import SYNONYMS
from evenhand.learning.fitting import fit
from evenhand.learning.importing import construct
from evenhand.learning.learners.sampled_tree import SampledTree
from evenhand.learning.remedies import class_weight
from evenhand.learning.rows import Sample


@pytest.mark.parametrize("model", ["ovr_hinge", "ovo_hinge"])
def test_a_hinge_learner_reaches_the_least_hinge_loss(model, models, blobs):
    rows = blobs((300, 60), apart=0.8)
    wide, signs = rows.layout.onehot(rows.matrix), 2 * rows.labels - 1

    def objective(machine):
        return np.maximum(1 - signs * machine.decision_function(wide), 0).sum() + (machine.coef_**2).sum() / 2

    fitted = fit(models[model], rows, Sample.of(rows), 0).estimator
    least = objective(SVC(kernel="linear").fit(wide, rows.labels))
    assert objective(getattr(fitted, "estimators_", [fitted])[0]) == pytest.approx(least, rel=0.01)


def test_class_weights_balance_a_forest_with_forty_classes(models, blobs):
    rows = blobs((3600, *[10] * 39))
    rows = replace(rows, matrix=np.zeros_like(rows.matrix))  # with nothing to split on, a tree shows its draw
    shares = fit(models["random_forest"], rows, class_weight(rows, 0), 0).scores(rows.matrix[:1])[0]
    assert shares == pytest.approx(1 / 40, rel=0.15)


def test_the_last_bit_of_a_weight_does_not_change_boosting(blobs):
    rows = blobs((150, 60, 30), apart=1)
    nudged = 1 + np.random.default_rng(0).integers(-2, 3, len(rows.labels)) * np.finfo(float).eps
    first, second = (
        AdaBoostClassifier(SampledTree(4), n_estimators=30, random_state=0).fit(rows.matrix, rows.labels, weights)
        for weights in (None, nudged)
    )
    fresh = blobs((200, 200, 200), apart=1, seed=1).matrix
    np.testing.assert_allclose(first.predict_proba(fresh), second.predict_proba(fresh), atol=1e-9)


def boosted(spec, rows, without=(), **parameters):
    kept = {key: value for key, value in spec.parameters.items() if key not in without} | {"n_estimators": 8}
    return construct(spec.target, kept | parameters, 0).fit(rows.matrix, rows.labels).predict_proba(rows.matrix)


@pytest.mark.parametrize(
    ("model", "alias", "right", "value"),
    [
        ("lightgbm", "eta", "learning_rate", 0.5),
        ("lightgbm", "max_leaves", "num_leaves", 3),
        ("lightgbm", "lambda", "reg_lambda", 50.0),
        ("xgboost", "eta", "learning_rate", 0.5),
    ],
)
def test_an_alias_takes_effect_alone_and_is_refused_beside_the_right_name(model, alias, right, value, models, blobs):
    spec, rows = models[model], blobs((200, 100), apart=1)
    with pytest.raises(UserError, match=f"Set {right} in its place"):
        boosted(spec, rows, **{alias: value, right: value})
    assert np.array_equal(boosted(spec, rows, [right], **{alias: value}), boosted(spec, rows, **{right: value}))


@pytest.mark.parametrize(
    ("model", "parameters"),
    [
        ("lightgbm", {"subsample": 0.5}),
        ("lightgbm", {"bagging_fraction": 0.5}),
        ("lightgbm", {"min_data_in_leaf": 60}),
        ("lightgbm", {"path_smooth": 50}),
        ("xgboost", {"max_leaves": 2}),
        ("xgboost", {"lambda": 50}),
    ],
)
def test_a_boosters_setting_changes_its_scores(model, parameters, models, blobs):
    spec, rows = models[model], blobs((200, 100), apart=1)
    assert not np.allclose(boosted(spec, rows, **parameters), boosted(spec, rows))


@pytest.mark.parametrize("parameters", [{"subsample": 0.5, "subsample_freq": 0}, {"drop_rate": 0.5}, {"top_rate": 0.5}])
def test_a_setting_that_another_switches_off_is_refused(parameters):
    with pytest.raises(UserError, match="has no effect"):
        construct("lightgbm.LGBMClassifier", parameters, 0)


def test_the_synonyms_are_lightgbms():
    known = lightgbm.basic._ConfigAliases._get_all_param_aliases()
    for own, *others in map(str.split, SYNONYMS["lightgbm"]):
        assert {own, *others} == set(known[own])
