from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from imblearn import FunctionSampler
from imblearn.combine import SMOTEENN, SMOTETomek
from imblearn.over_sampling import ADASYN, SMOTE, SMOTEN, SMOTENC, BorderlineSMOTE, RandomOverSampler
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import EditedNearestNeighbours, NearMiss, RandomUnderSampler, TomekLinks
from imblearn.utils.testing import all_estimators
from sklearn.preprocessing import StandardScaler

from evenhand.errors import UserError
from evenhand.learning import sampling
from evenhand.learning.remedies import apply_remedy, samplers_of
from evenhand.settings import RemedySpec
from evenhand.table.encoding import Layout

LISTED = dict(all_estimators(type_filter="sampler"))
KEYED = {ADASYN: "adasyn", BorderlineSMOTE: "borderline_smote", SMOTE: "smote"}
KEYED |= {SMOTEENN: "smote_enn", SMOTETomek: "smote_tomek"}
SEED = 3


def numeric(rows):
    return replace(rows, matrix=rows.matrix[:, :2].copy(), layout=Layout(2, []))


def applied(target, rows, **parameters):
    return apply_remedy(RemedySpec(_target_=target, **parameters), rows, SEED)


def bag(matrix, labels):
    return Counter(map(tuple, np.column_stack([matrix, labels]).tolist()))


def rows_of(sample, rows):
    whole = np.concatenate([rows.matrix, sample.synthetic]), sample.labels(rows)
    return bag(*(np.repeat(part, sample.copies, axis=0) for part in whole))


def from_library(kind):
    sampler = SMOTENC("auto") if kind is SMOTENC else kind()
    return sampler.set_params(random_state=SEED) if "random_state" in sampler.get_params() else sampler


@pytest.mark.parametrize("kind", LISTED.values(), ids=list(LISTED))
def test_contract(kind, remedies, blobs):
    """Its shipped file and its object give the library's rows, and it copes with categories and tiny classes."""
    files = [
        spec for name, spec in remedies.items() if spec.target.endswith(f".{kind.__name__}") or name == KEYED.get(kind)
    ]
    rows = numeric(blobs((70, 30, 22), apart=1.6))
    # The library refuses SMOTE-NC without categories, where the method is SMOTE.
    expected = bag(*from_library(SMOTE if kind is SMOTENC else kind).fit_resample(rows.matrix, rows.labels))
    assert rows_of(apply_remedy(files[0], rows, SEED), rows) == expected
    assert rows_of(applied(from_library(kind), rows), rows) == expected

    awkward = blobs((40, 0, 12, 2, 1), apart=1)
    sample = apply_remedy(files[0], awkward, SEED)
    assert ((sample.counts(awkward) > 0) == (awkward.counts > 0)).all()
    assert set(sample.synthetic[:, 2]) <= {0, 1, 2}


@pytest.mark.parametrize(("columns", "published"), [([0, 1, 2], SMOTENC([2])), ([2, 2], SMOTEN())], ids=["NC", "N"])
def test_smote_takes_its_published_form_for_categories(columns, published, remedies, blobs):
    rows = blobs((70, 30, 22), apart=1)
    rows = replace(rows, matrix=rows.matrix[:, columns], layout=Layout(2 * (0 in columns), [3] * columns.count(2)))
    expected = published.set_params(random_state=SEED).fit_resample(rows.matrix, rows.labels)
    sample = apply_remedy(remedies["smote"], rows, SEED)
    assert rows_of(sample, rows) == bag(*expected) and type(published).__name__ in sample.notes[0]


@pytest.mark.parametrize("kind", [NearMiss, TomekLinks, ADASYN])
def test_the_order_of_a_categorys_codes_means_nothing(kind, blobs):
    rows = blobs((90, 30), apart=0.5)
    recoded = replace(rows, matrix=np.column_stack([rows.matrix[:, :2], (rows.matrix[:, 2] + 1) % 3]))
    first, second = applied(kind(), rows), applied(kind(), recoded)
    assert np.array_equal(first.copies, second.copies)
    assert np.array_equal((first.synthetic[:, 2] + 1) % 3, second.synthetic[:, 2])
    wide, labels = from_library(kind).fit_resample(rows.layout.onehot(rows.matrix), rows.labels)
    assert rows_of(first, rows) == bag(np.column_stack([wide[:, :2], wide[:, 2:].argmax(axis=1)]), labels)


def test_a_flag_for_missing_values_stays_a_flag(blobs):
    rows = blobs((90, 30))
    rows = replace(rows, matrix=np.column_stack([rows.matrix[:, :2], rows.matrix[:, 2] > 1]), layout=Layout(2, []))
    assert set(applied(SMOTE(k_neighbors=20), rows).synthetic[:, 2]) == {0, 1}


WRITTEN = [
    {"_target_": "imblearn.over_sampling.SMOTE", "sampling_strategy": 0.6},
    {"_target_": "imblearn.under_sampling.EditedNearestNeighbours"},
    {"_target_": "imblearn.under_sampling.RandomUnderSampler"},
]
STEPS = [SMOTE(sampling_strategy=0.6), EditedNearestNeighbours(), RandomUnderSampler()]


@pytest.mark.parametrize("chain", [WRITTEN, STEPS, make_pipeline(*STEPS)], ids=["yaml", "list", "pipeline"])
def test_a_chain_gives_the_rows_of_the_librarys_pipeline(chain, blobs):
    rows = numeric(blobs((150, 30), apart=1))
    first, last = SMOTE(sampling_strategy=0.6, random_state=SEED), RandomUnderSampler(random_state=SEED)
    expected = make_pipeline(first, EditedNearestNeighbours(), last).fit_resample(rows.matrix, rows.labels)
    assert rows_of(applied(chain, rows), rows) == bag(*expected)
    assert STEPS[0].random_state is None and not hasattr(STEPS[0], "sampling_strategy_")


class Reversing:
    """Has none of scikit-learn's conventions, and spoils its input."""

    def __init__(self, step=1, random_state=None):
        self.step, self.random_state = step, random_state

    def fit_resample(self, X, y):
        kept = X[:: -self.step].copy(), y[:: -self.step].copy()
        X[:], y[:] = 0, 0
        return kept


def every_other(X, y, start=0):
    return X[start::2], y[start::2]


def test_real_rows_are_recognised_whatever_the_sampler_says(blobs):
    rows = blobs((6, 4))
    sample = applied(Reversing(), rows, step=2)
    assert sample.copies.tolist() == [0, 1] * 5 and np.array_equal(rows.matrix, blobs((6, 4)).matrix)
    assert applied(every_other, rows, start=1).copies.tolist() == [0, 1] * 5
    assert applied(FunctionSampler(func=every_other), rows).copies.tolist() == [1, 0] * 5
    assert samplers_of(RemedySpec(_target_=Reversing()), SEED)[0].random_state == SEED


@pytest.mark.parametrize(
    ("sampler", "counts"),
    [
        (SMOTE(sampling_strategy={1: 50}), [50, 0, 20, 60]),
        (RandomOverSampler(sampling_strategy={"1": 50, 2: 9}, shrinkage={1: 0.5}), [50, 0, 20, 60]),
        (SMOTE(sampling_strategy=lambda y: {3: int((y == 4).sum())}), [30, 0, 60, 60]),
        (NearMiss(sampling_strategy={4: 25, 3: 21}), [30, 0, 20, 25]),
        (SMOTE(sampling_strategy={1: 10, 3: 40}), [30, 0, 40, 60]),
    ],
)
def test_parameters_name_classes_by_the_users_labels(sampler, counts, blobs):
    rows = replace(blobs((30, 0, 20, 60)), classes=("1", "2", "3", "4"))
    assert applied(sampler, rows).counts(rows).tolist() == counts


def test_a_cleaner_takes_a_list_of_labels(blobs):
    rows = replace(blobs((40, 40, 40), apart=1.5), classes=("a", "b", "c"))
    counts = applied(EditedNearestNeighbours(sampling_strategy=["b"]), rows).counts(rows)
    assert counts[0] == counts[2] == 40 > counts[1]


@pytest.mark.parametrize(
    ("target", "parameters", "message"),
    [
        ("imblearn.under_sampling.NearMiss", {"verison": 2}, "Did you mean 'version'"),
        ("evenhand.learning.synthesis.smote", {"sampling_stratgy": 1}, "Did you mean 'sampling_strategy'"),
        ("evenhand.learning.synthesis.smote", {"variant": "adasin"}, "Did you mean 'adasyn'"),
        ("imblearn.over_sampling.SMOTE", {"sampling_strategy": {"fruad": 50}}, "Did you mean 'fraud'"),
        (Reversing(), {"stpe": 2}, "Did you mean 'step'"),
        (make_pipeline(StandardScaler(), SMOTE()), {}, "StandardScaler has no fit_resample"),
        ([NearMiss], {}, "Give an object"),
        (lambda rows, seed: rows.matrix, {}, "must return a Sample"),
    ],
)
def test_a_faulty_remedy_is_explained(target, parameters, message, blobs):
    with pytest.raises(UserError, match=message):
        applied(target, replace(blobs((30, 10)), classes=("fine", "fraud")), **parameters)


def test_a_samplers_own_fault_is_not_taken_for_a_small_class(blobs):
    class Broken(SMOTE):
        def _fit_resample(self, X, y):
            raise ValueError("a slip")

    for sampler in (Broken(), FunctionSampler(func=Broken()._fit_resample)):
        with pytest.raises(ValueError, match="a slip"):
            applied(sampler, blobs((30, 10, 3)))


def test_a_tiny_class_does_not_change_what_the_others_get(blobs):
    rows = numeric(blobs((60, 20, 3)))
    sample = applied(SMOTE(), rows)
    expected = SMOTE(sampling_strategy={1: 60}, random_state=SEED).fit_resample(rows.matrix, rows.labels)[0][83:]
    assert np.array_equal(sample.synthetic[sample.synthetic_labels == 1], expected)
    assert sample.counts(rows).tolist() == [60, 60, 60]


def test_a_sampler_that_cannot_take_tiny_classes_works_around_them(blobs):
    def fussy(X, y):
        if np.bincount(y).min() < 4:
            raise ValueError("too few")
        return every_other(X, y)

    rows = blobs((30, 2, 10))
    sample = applied(fussy, rows)
    assert sample.counts(rows).tolist() == [15, 2, 5] and "left alone" in sample.notes[0]


@pytest.mark.parametrize(
    ("sampler", "counts", "noted"),
    [(BorderlineSMOTE(), [900, 900], "sample of 200 rows"), (NearMiss(), [60, 60], "blocks of up to 200")],
)
def test_beyond_the_bound_the_classes_get_the_same_totals_and_a_note(sampler, counts, noted, blobs, monkeypatch):
    monkeypatch.setattr(sampling, "MOST_ROWS", 200)
    rows = numeric(blobs((900, 60), apart=0.7))
    sample = applied(sampler, rows)
    assert sample.counts(rows).tolist() == counts and noted in sample.notes[0]


def test_smote_stays_exact_while_the_classes_that_grow_are_within_the_bound(blobs, monkeypatch):
    monkeypatch.setattr(sampling, "MOST_ROWS", 200)
    rows = numeric(blobs((900, 60)))
    sample = applied(SMOTE(), rows)
    assert rows_of(sample, rows) == bag(*from_library(SMOTE).fit_resample(rows.matrix, rows.labels))
    assert not sample.notes


@pytest.mark.parametrize("sampler", [SMOTE(), FunctionSampler(func=SMOTE(random_state=0).fit_resample)])
def test_synthetic_rows_beyond_the_memory_bound_become_repeats(sampler, blobs, monkeypatch):
    monkeypatch.setattr(sampling, "MOST_SYNTHETIC_VALUES", 500)
    rows = blobs((900, 150))
    sample = applied(sampler, rows)
    assert len(sample.synthetic) == 100 and sample.counts(rows).tolist() == [900, 900]
    assert "capped" in " ".join(sample.notes)
