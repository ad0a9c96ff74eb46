from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import random as random_sparse
from sklearn.linear_model import LogisticRegression

from evenhand.learning.fitting import fit
from evenhand.learning.remedies import class_weight
from evenhand.table.encoding import Layout


def narrow(rows):
    return rows


def wide(rows):
    noise = np.random.default_rng(0).normal(size=(len(rows.labels), 200)).astype(np.float32)
    matrix = np.hstack([rows.matrix, noise])
    return replace(rows, matrix=matrix, layout=Layout(matrix.shape[1], []))


def with_words(rows):
    return replace(rows, sparse=random_sparse(len(rows.labels), 500, 0.02, "csr", np.float32, rng=0))


@pytest.mark.parametrize(("form", "solver"), [(narrow, "newton-cholesky"), (wide, "lbfgs"), (with_words, "newton-cg")])
def test_each_solver_reaches_the_one_minimum(form, solver, models, blobs):
    rows = form(blobs((400, 120, 60), apart=1))
    sample = class_weight(rows, 0)
    fitted = fit(models["softmax"], rows, sample, 0)
    matrix = fitted.view(rows.encoded)
    exact = LogisticRegression(C=3, tol=1e-9, max_iter=10_000)
    exact.fit(matrix, rows.labels, sample_weight=sample.class_weights[rows.labels])
    assert fitted.estimator.solver == solver
    assert np.abs(fitted.scores(rows.encoded) - exact.predict_proba(matrix)).mean() < 0.005


def test_a_reduction_gets_a_solver_and_a_named_one_is_kept(models, blobs):
    rows = blobs((60, 30, 20))
    parts = fit(models["ovo_logistic"], rows, class_weight(rows, 0), 0).estimator.estimators_
    assert {part.solver for part in parts} == {"newton-cholesky"}
    named = models["softmax"].model_copy(update={"solver": "saga"})
    assert fit(named, rows, class_weight(rows, 0), 0).estimator.solver == "saga"
