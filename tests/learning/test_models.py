from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from evenhand.champion.refitting import fit_portable
from evenhand.errors import UserError
from evenhand.learning.estimators import build, takes_weights
from evenhand.learning.fitting import fit
from evenhand.learning.learners.kernel_svm import KernelSVM
from evenhand.learning.remedies import class_weight, oversample, unchanged
from evenhand.learning.rows import Sample
from evenhand.learning.voting import Vote
from evenhand.settings import ModelSpec


@pytest.mark.parametrize("sizes", [(150, 50), (120, 0, 50, 30)], ids=["binary", "one class absent"])
def test_contract(each_learner, sizes, blobs):
    """It learns, keeps its score columns aligned, repeats itself, and scores alike once it is portable."""
    rows, fresh = blobs(sizes), blobs(sizes, seed=1)
    fitted = fit(each_learner, rows, Sample.of(rows), seed=0)
    scores = fitted.scores(fresh.matrix)
    assert scores.shape == (200, len(sizes))
    assert (scores.argmax(axis=1) == fitted.seen[fitted.estimator.predict(fitted.view(fresh.matrix))]).mean() > 0.99
    assert (scores.argmax(axis=1) == fresh.labels).mean() > (0.5 if each_learner.family == "baseline" else 0.88)
    if fitted.kind == "probability":
        assert scores.sum(axis=1) == pytest.approx(1, abs=1e-4)
        assert not scores[:, rows.counts == 0].any()
    again = fit_portable(each_learner, rows, Sample.of(rows), seed=0)
    assert np.array_equal(fit(each_learner, rows, Sample.of(rows), seed=0).scores(fresh.matrix), scores)
    np.testing.assert_allclose(again.scores(fresh.matrix), scores, atol=0.03)
    assert "sklearnex" not in type(again.estimator).__module__
    for name in each_learner.search:
        assert name in again.estimator.get_params() | each_learner.parameters | {"extra_trees": None}


@pytest.mark.parametrize("model", ["bagging", "random_forest"])
@pytest.mark.parametrize("remedy", [unchanged, class_weight])
@pytest.mark.parametrize("mixed_leaves", [False, True])
def test_a_portable_forest_scores_as_the_one_that_was_compared(model, remedy, mixed_leaves, models, blobs):
    rows, fresh = blobs((1500, 400, 300), apart=0.5), blobs((300, 100, 100), apart=0.5, seed=1).matrix
    if mixed_leaves:
        rows = replace(rows, matrix=np.round(rows.matrix * [0.5, 0, 1]).astype(np.float32))
    fitted, saved = (make(models[model], rows, remedy(rows, 0), 0) for make in (fit, fit_portable))
    assert np.abs(saved.scores(fresh) - fitted.scores(fresh)).mean() < 0.02


def test_forests_without_onedal_score_alike(models, blobs, monkeypatch):
    rows, fresh = blobs((600, 100, 50), apart=1.5), blobs((100, 100, 100), apart=1.5, seed=1).matrix
    usual = fit(models["random_forest"], rows, class_weight(rows, 0), 0).scores(fresh)
    monkeypatch.setattr("evenhand.learning.learners.forest.ACCELERATED", False)
    plain = fit_portable(models["random_forest"], rows, class_weight(rows, 0), 0).scores(fresh)
    assert np.abs(plain - usual).mean() < 0.05


def test_weights_reach_every_learner_that_takes_them(each_learner, blobs):
    """Where the features say nothing, a learner can only follow the weights."""
    if not takes_weights(build(each_learner, 0)) or each_learner.balances_itself:
        assert each_learner.family in ("neighbours", "bagging", "boosting")
        return
    rows = blobs((240, 40, 20))
    rows = replace(rows, matrix=np.round(rows.matrix * [0, 0, 1]).astype(np.float32))
    sample = replace(Sample.of(rows), class_weights=np.array([0.5, 0.5, 10]))
    plain, weighted = (fit(each_learner, rows, used, 0).scores(rows.matrix) for used in (Sample.of(rows), sample))
    assert set(plain.argmax(axis=1)) == {0}
    assert weighted.mean(axis=0).argmax() == 2


def test_oversampling_by_weights_or_bounded_copies_equals_plain_duplication(models, blobs):
    rows, fresh = blobs((300, 12), apart=1), blobs((100, 100), apart=1, seed=1)
    sample = oversample(rows, 0)
    wide, labels = (np.repeat(part, sample.copies, axis=0) for part in (rows.layout.onehot(rows.matrix), rows.labels))
    for name, plain in (("softmax", LogisticRegression(C=3)), ("knn", KNeighborsClassifier())):
        expected = plain.fit(wide, labels).predict_proba(rows.layout.onehot(fresh.matrix))
        np.testing.assert_allclose(fit(models[name], rows, sample, 0).scores(fresh.matrix), expected, atol=0.01)


@pytest.mark.parametrize(
    "target", ["sklearn.linear_model.LogisticRegression", "sklearn.neighbors.KNeighborsClassifier"]
)
def test_a_row_limit_keeps_rare_rows_and_the_class_shares(target, blobs):
    rows = blobs((5000, 100), apart=0)
    fitted = fit(ModelSpec(_target_=target, _max_rows_=400), rows, Sample.of(rows), 0)
    assert fitted.rows == 400 and "sample" in fitted.note
    assert fitted.scores(rows.matrix)[:, 1].mean() < 0.06  # a quarter of the sample, a fiftieth of the rows


def test_a_fold_with_one_class_predicts_it(models, blobs):
    rows = blobs((0, 20))
    assert set(fit(models["ovr_hinge"], rows, class_weight(rows, 0), 0).scores(rows.matrix).argmax(axis=1)) == {1}


def test_the_exact_kernel_svm_is_scikit_learns_and_the_scalable_one_agrees(blobs):
    rows = blobs((200, 60, 40), apart=2)
    reference = OneVsRestClassifier(SVC(gamma=1 / rows.matrix.var(axis=0).sum())).fit(rows.matrix, rows.labels)
    exact = KernelSVM().fit(rows.matrix, rows.labels)
    np.testing.assert_allclose(
        exact.decision_function(rows.matrix), reference.decision_function(rows.matrix), atol=0.01
    )
    scalable = KernelSVM(exact_rows=100, landmarks=50).fit(rows.matrix, rows.labels)
    assert (scalable.predict(rows.matrix) == exact.predict(rows.matrix)).mean() > 0.95
    assert "Nyström" in scalable.note_


@pytest.mark.parametrize(
    ("model", "wrong", "right"),
    [("xgboost", "max_dept", "max_depth"), ("lightgbm", "num_leafs", "num_lea"), ("knn", "neighbors", "n_neighbors")],
)
def test_a_misspelt_parameter_is_an_error_with_a_suggestion(models, model, wrong, right):
    with pytest.raises(UserError, match=f"Did you mean '{right}"):
        build(ModelSpec.model_validate(models[model].model_dump() | {wrong: 3}), 0)


def test_neighbours_take_no_weights():
    assert not takes_weights(OneVsRestClassifier(KNeighborsClassifier()))


def test_votes_by_hand():
    scores = [
        np.array([[0.6, 0.4, 0], [0, 0, 1]]),
        np.array([[0.6, 0.4, 0], [0, 1, 0]]),
        np.array([[0, 1, 0], [1, 0, 0]]),
    ]
    assert Vote(list("abc"), "soft").combine(scores)[0] == pytest.approx([0.4, 0.6, 0])
    assert Vote(list("abc"), "hard").combine(scores).argmax(axis=1).tolist() == [0, 2]
