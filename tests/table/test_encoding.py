import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from evenhand.table.encoding import Encoder


def encode(columns, kinds, labels):
    encoder, encoded = Encoder.learn(pd.DataFrame(columns), kinds, np.asarray(labels), np.arange(len(labels)))
    return encoder, encoded.matrix


def test_awkward_values_become_finite_and_keep_their_order():
    columns = {"a": [-np.inf, 1, 2, np.nan, 3, 1e300, np.inf], "same": 5.0, "empty": np.nan}
    encoder, matrix = encode(columns, dict.fromkeys(columns, "number"), [0, 1] * 3 + [0])
    assert np.isfinite(matrix).all() and (np.diff(matrix[:, 0]) >= 0).all()
    assert matrix[:, encoder.names.index("a (missing)")].tolist() == [0, 0, 0, 1, 0, 0, 0]


def test_names_follow_the_onehot_columns_and_an_unseen_level_is_the_commonest():
    encoder, matrix = encode({"c": ["x", "x", "x", "y", None]}, {"c": "category"}, [0, 0, 0, 1, 1])
    named = np.array(encoder.names)[encoder.layout.onehot(matrix).argmax(axis=1)]
    assert named.tolist() == ["c = x"] * 3 + ["c = y", "c = (missing)"]
    assert encoder.transform(pd.DataFrame({"c": ["new"]})).matrix == matrix[0]


def test_thousands_of_levels_carry_signal_but_never_a_rows_own_label():
    random = np.random.default_rng(0)
    levels, noise = random.integers(2000, size=10_000), random.integers(2, size=10_000)
    for labels, low, high in ((noise, 0.45, 0.55), (levels % 2, 0.95, 1)):
        encoder, matrix = encode({"c": levels.astype(str)}, {"c": "category"}, labels)
        area = roc_auc_score(labels, matrix[:, encoder.names.index("c (class profile 1)")])
        assert low <= max(area, 1 - area) <= high
        assert len(encoder.names) < 60


def test_text_and_dates_can_be_learned_from():
    random, days = np.random.default_rng(0), pd.date_range("2020-01-01", periods=200)
    angry = random.integers(2, size=200)
    texts = [f"order {random.integers(999)} was {'terrible' if flag else 'lovely'} thanks" for flag in angry]
    encoder, matrix = encode({"t": texts, "d": days}, {"t": "text", "d": "date"}, angry)
    fresh = encoder.transform(pd.DataFrame({"t": ["how lovely", "terrible!", None], "d": [*days[:2], pd.NaT]})).matrix
    assert LogisticRegression().fit(matrix, angry).predict(fresh)[:2].tolist() == [0, 1]
    weekday = matrix[:, encoder.names.index("d (weekday)")]
    assert weekday[days.day_of_week >= 5].min() > weekday[days.day_of_week < 5].max()
