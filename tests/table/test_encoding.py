import numpy as np
import pandas as pd
import pytest
from scipy.sparse import hstack
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from evenhand.table.encoding import Encoder
from evenhand.table.encoding.quantities import Scale
from evenhand.table.encoding.words import Words


def encode(columns, kinds, labels):
    encoder, encoded = Encoder.learn(pd.DataFrame(columns), kinds, np.asarray(labels), np.arange(len(labels)))
    return encoder, encoded.matrix


def test_awkward_values_become_finite_and_keep_their_order():
    columns = {"a": [-np.inf, 1, 2, np.nan, 3, 1e300, np.inf], "same": 5.0, "empty": np.nan}
    _, matrix = encode(columns, dict.fromkeys(columns, "number"), [0, 1] * 3 + [0])
    assert np.isfinite(matrix).all() and (np.diff(matrix[:, 0]) >= 0).all()
    assert matrix[:, 3].tolist() == [0, 0, 0, 1, 0, 0, 0]


def test_a_gap_is_a_level_and_an_unseen_level_is_the_commonest():
    encoder, matrix = encode({"c": ["x", "x", "x", "y", None]}, {"c": "category"}, [0, 0, 0, 1, 1])
    assert pd.factorize(encoder.layout.onehot(matrix).argmax(axis=1))[0].tolist() == [0, 0, 0, 1, 2]
    assert encoder.transform(pd.DataFrame({"c": ["new"]})).matrix == matrix[0]


def test_thousands_of_levels_carry_signal_but_never_a_rows_own_label():
    random = np.random.default_rng(0)
    levels, noise = random.integers(2000, size=10_000), random.integers(2, size=10_000)
    for labels, low, high in ((noise, 0.45, 0.55), (levels % 2, 0.95, 1)):
        encoder, matrix = encode({"c": levels.astype(str)}, {"c": "category"}, labels)
        area = roc_auc_score(labels, matrix[:, 0])
        assert low <= max(area, 1 - area) <= high
        assert encoder.layout.onehot(matrix).shape[1] < 60


def test_text_and_dates_can_be_learned_from():
    random, days = np.random.default_rng(0), pd.date_range("2020-01-01", periods=200)
    angry = random.integers(2, size=200)
    texts = [f"order {random.integers(999)} was {'terrible' if flag else 'lovely'} thanks" for flag in angry]
    encoder, matrix = encode({"t": texts, "d": days}, {"t": "text", "d": "date"}, angry)
    fresh = encoder.transform(pd.DataFrame({"t": ["how lovely", "terrible!", None], "d": [*days[:2], pd.NaT]})).matrix
    assert LogisticRegression().fit(matrix, angry).predict(fresh)[:2].tolist() == [0, 1]
    weekday = matrix[:, 2]
    assert weekday[days.day_of_week >= 5].min() > weekday[days.day_of_week < 5].max()


def learned(columns, kinds, labels, groups=None, **options):
    groups = np.arange(len(labels)) if groups is None else groups
    return Encoder.learn(pd.DataFrame(columns), kinds, np.asarray(labels), groups, **options)


def test_numbers_are_scaled_as_numpy_would_scale_each_alone():
    values = np.random.default_rng(0).lognormal(size=(301, 4))
    values[::7, 1] = np.nan
    scale = Scale.learn(values)
    low, median, high = np.nanquantile(values, [0.1, 0.5, 0.9], axis=0)
    squashed = np.arcsinh((values - median) / (3 * (high - low) / 2))
    expected = (squashed - np.nanmean(squashed, axis=0)) / np.nanstd(squashed, axis=0)
    np.testing.assert_allclose(np.where(np.isnan(values), np.nan, scale.apply(values)), expected)


def test_words_and_pieces_get_the_weights_of_scikit_learns_tf_idf():
    random = np.random.default_rng(0)
    texts = [" ".join(random.choice(["Late", "parcel", "torn", "grün", "box", "again"], 5)) for _ in range(80)]
    _, sparse = Words.learn(pd.Series(texts, name="t"), classes=2)
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    pieces = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), min_df=3, sublinear_tf=True)
    expected = hstack([words.fit_transform(texts), pieces.fit_transform(texts)])
    np.testing.assert_allclose((sparse @ sparse.T).toarray(), (expected @ expected.T).toarray(), atol=1e-5)


def test_a_texts_summary_never_holds_its_own_groups_labels():
    random, groups = np.random.default_rng(0), np.repeat(np.arange(300), 3)
    texts = np.array([f"note w{group} v{group}" for group in range(300)])[groups]
    labels = random.integers(2, size=300)[groups]
    _, encoded = learned({"t": texts}, {"t": "text"}, labels, groups)
    assert abs(roc_auc_score(labels, encoded.matrix[:, 1]) - 0.5) < 0.1


@pytest.mark.parametrize("texts", [[None] * 8, ["!", "?"] * 4, ["包裹迟到了", "非常好"] * 4, [*"abcdefgh"]])
def test_text_with_few_or_no_words_is_encoded(texts):
    encoder, encoded = learned({"t": pd.Series(texts, dtype="str")}, {"t": "text"}, [0, 1] * 4)
    fresh = encoder.transform(pd.DataFrame({"t": pd.Series([None, "never seen"], dtype="str")}))
    assert np.isfinite(encoded.matrix).all() and np.isfinite(fresh.matrix).all()


@pytest.mark.parametrize("seed", range(5))
def test_integer_codes_are_told_from_measurements(seed):
    random = np.random.default_rng(seed)
    shares = random.lognormal(size=300)
    shop, age = random.choice(300, 6000, p=shares / shares.sum()), random.normal(50, 15, 6000).round()
    labels = (random.normal(size=300)[shop] + (age - 50) / 15 + random.normal(size=6000) > 1).astype(int)
    columns = {"shop": shop * 1.0, "age": age, "idle": random.permutation(shop) * 1.0}
    encoder, _ = learned(columns, dict.fromkeys(columns, "number"), labels)
    assert [part.columns for part in encoder.levels] == [["shop"]]


def test_pairs_of_codes_carry_what_neither_does_alone():
    random = np.random.default_rng(0)
    first, second = random.integers(50, size=(2, 20_000))
    labels = random.integers(2, size=(50, 50))[first, second]
    columns = pd.DataFrame({"a": first.astype(str), "b": second.astype(str)})
    encoder, encoded = learned(columns[:15_000], dict.fromkeys("ab", "category"), labels[:15_000])
    linear = LogisticRegression(C=10).fit(encoded.sparse, labels[:15_000])
    assert linear.score(encoder.transform(columns[15_000:]).sparse, labels[15_000:]) > 0.9


def test_a_category_with_many_levels_does_not_cost_a_column_for_every_class():
    random = np.random.default_rng(0)
    _, encoded = learned({"c": random.integers(200, size=3000).astype(str)}, {"c": "category"}, np.arange(3000) % 60)
    assert encoded.matrix.shape[1] == 5


def test_a_row_is_encoded_alike_alone_and_among_others(orders):
    features = orders[["count", "colour", "remark", "id"]].astype({"count": float})
    kinds = {"count": "number", "colour": "category", "remark": "text", "id": "category"}
    encoder, _ = learned(features, kinds, np.arange(240) % 3)
    together, alone = encoder.transform(features)[7:8], encoder.transform(features[7:8])
    np.testing.assert_allclose(alone.matrix, together.matrix, atol=1e-5)
    np.testing.assert_allclose(alone.sparse.toarray(), together.sparse.toarray(), atol=1e-6)


def test_a_date_after_the_training_period_counts_as_its_last_day():
    days = pd.date_range("2024-01-01", "2024-10-28")
    encoder, encoded = learned({"d": days}, {"d": "date"}, np.arange(len(days)) % 2)
    next_spring = encoder.transform(pd.DataFrame({"d": pd.to_datetime(["2025-03-03"])}))  # a Monday, too
    np.testing.assert_array_equal(next_spring.matrix[0], encoded.matrix[-1])
