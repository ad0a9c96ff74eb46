from dataclasses import replace

import numpy as np
import pytest
from imblearn.under_sampling import EditedNearestNeighbours
from sklearn.utils.class_weight import compute_class_weight

from evenhand.learning.remedies import apply_remedy, class_weight, cost_weight, oversample, undersample
from evenhand.learning.rows import thin
from evenhand.learning.synthesis import smote
from evenhand.settings import RemedySpec
from evenhand.table.encoding import Layout

VARIANTS = ["smote", "borderline_smote", "adasyn", "smote_tomek", "smote_enn"]


def test_every_remedy_repeats_itself_and_keeps_every_class(each_remedy, blobs):
    rows = blobs((90, 0, 20, 2, 1), apart=1)
    first, second = (apply_remedy(each_remedy, rows, seed=0) for _ in range(2))
    assert np.array_equal(first.copies, second.copies) and np.array_equal(first.synthetic, second.synthetic)
    assert ((first.counts(rows) > 0) == (rows.counts > 0)).all()


def test_weights_and_counts(blobs):
    rows = blobs((90, 20, 10))
    balanced = compute_class_weight("balanced", classes=np.arange(3), y=rows.labels)
    assert class_weight(rows, 0).class_weights == pytest.approx(balanced)
    assert oversample(rows, 0).counts(rows).tolist() == smote(rows, 0, distinct_per_row=2).counts(rows).tolist()
    assert oversample(rows, 0).counts(rows).tolist() == [90, 90, 90]
    assert undersample(rows, 0).counts(rows).tolist() == [10, 10, 10]
    costly = replace(blobs((30, 10)), costs=np.array([[0, 1], [5, 0]]))
    assert cost_weight(costly, 0).class_weights == pytest.approx([0.5, 2.5])


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize(("size", "noted"), [(1, "was repeated"), (2, "Fewer than 5"), (5, "Fewer than 5")])
def test_tiny_classes_are_adjusted_for_and_noted(variant, size, noted, remedies, blobs):
    if variant == "borderline_smote" and size < 5:
        noted = "added none"  # as published, rows with no neighbour of their own class are noise
    assert noted in " ".join(apply_remedy(remedies[variant], blobs((60, size), apart=0.5), 0).notes)


def test_adasyn_leaves_a_well_separated_class_alone_and_says_so(blobs):
    sample = smote(blobs((60, 15), apart=30), 0, variant="adasyn")
    assert sample.is_plain and "added none" in sample.notes[0]


def test_cleaning_never_removes_a_whole_class(blobs):
    rows = blobs((200, 1), apart=0)
    sample = apply_remedy(RemedySpec(_target_=EditedNearestNeighbours(sampling_strategy="all")), rows, 0)
    assert sample.counts(rows)[1] > 0 and any("whole class" in note for note in sample.notes)


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("measurements", [0, 2])
def test_synthetic_rows_hold_real_categories(variant, measurements, remedies, blobs):
    rows, random = blobs((120, 25), apart=0.5), np.random.default_rng(0)
    codes = np.column_stack([random.choice([0, 4], 145), random.choice([1, 3, 8], 145), random.choice(6, 145)])
    matrix = np.column_stack([rows.matrix[:, :measurements], codes]).astype(np.float32)
    sample = apply_remedy(remedies[variant], replace(rows, matrix=matrix, layout=Layout(measurements, [5, 9, 6])), 0)
    assert len(sample.synthetic) > 0
    for made, real in zip(sample.synthetic[:, measurements:].T, codes[rows.labels == 1].T, strict=True):
        assert set(made) <= set(real)


def test_synthetic_rows_lie_between_real_ones(blobs):
    rows = blobs((50, 2))
    start, end = rows.matrix[rows.labels == 1, :2]
    along = (smote(rows, 0).synthetic[:, :2] - start) / (end - start)
    assert along[:, 0] == pytest.approx(along[:, 1], abs=1e-3)
    assert along.min() >= 0 and along.max() <= 1 and along.std() > 0.1


def test_the_capped_form_repeats_a_few_points_and_says_so(remedies, blobs):
    rows = blobs((300, 12))
    sample = apply_remedy(remedies["smote_capped"], rows, 0)
    assert len(sample.synthetic) == 60 and sample.counts(rows).tolist() == [300, 300]
    assert "At most 5 different rows" in " ".join(sample.notes)


@pytest.mark.parametrize("seed", range(20))
def test_thinning_keeps_rare_rows_and_class_totals(seed):
    random = np.random.default_rng(seed)
    counts, most = random.integers(0, 10 ** random.integers(1, 4, 6)), int(random.integers(6, 400))
    labels = random.permutation(np.repeat(np.arange(6), counts))
    kept, stands_for = thin(labels, most, seed)
    assert min(most, len(labels)) - 6 < len(kept) <= most
    assert np.bincount(labels[kept], stands_for, 6) == pytest.approx(counts)
    assert (np.bincount(labels[kept], minlength=6) >= np.minimum(counts, most // 6)).all()
