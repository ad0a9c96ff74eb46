import numpy as np
import pytest

from evenhand.errors import UserError


def counts(result):
    return dict(zip(result.table.classes, np.bincount(result.table.labels).tolist(), strict=True))


def test_labels_are_kept_as_written_in_a_natural_order(prepared, noise):
    labels = ["None", "NA", " no ", ">50K", "10", "2", "정상", "03"]
    assert prepared(noise(label=labels * 25)).table.classes == ["2", "03", "10", ">50K", "NA", "no", "None", "정상"]


def test_a_stray_spelling_joins_the_usual_one(prepared, noise):
    result = prepared(noise(label=["YES"] + ["Yes"] * 49 + ["No"] * 150))
    assert counts(result) == {"No": 150, "Yes": 50}
    assert "The label 'YES' (1 row) is read as 'Yes'." in [finding.message for finding in result.findings]


def test_two_common_spellings_need_the_setting(prepared, noise):
    frame = noise(label=["YES"] * 40 + ["Yes"] * 60 + ["No"] * 100)
    with pytest.raises(UserError, match=r"data\.label_case"):
        prepared(frame)
    assert counts(prepared(frame, label_case="merge")) == {"No": 100, "Yes": 100}
    assert counts(prepared(frame, label_case="keep")) == {"No": 100, "YES": 40, "Yes": 60}


def test_rows_with_no_label_are_left_out_and_named(prepared):
    result = prepared("x,y\n1,a\n2,\n3,b\n4,?\n1,b\n")
    assert result.table.rows.tolist() == [0, 2, 4]
    assert ["rows 1, 3" in finding.message for finding in result.findings if finding.kind == "missing_label"] == [True]


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (["a"], "only one class"),
        ([""], "no row has a label"),
        (np.linspace(0, 1, 50), "continuous"),
        (np.arange(150) * 37, "continuous"),
        ([f"name{n}" for n in range(2000)], "too many for classes"),
    ],
)
def test_what_is_no_label_column(prepared, noise, labels, cause):
    with pytest.raises(UserError, match=cause):
        prepared(noise(2000, label=np.resize(labels, 2000)), target="label")


def test_too_many_classes(prepared, noise):
    with pytest.raises(UserError, match="1,001 classes, over the limit"):
        prepared(noise(4004, label=[f"c{n % 1001}" for n in range(4004)]))


def test_grades_with_a_long_tail_are_classes_and_the_rare_ones_are_named(prepared, noise):
    result = prepared(noise(label=[*np.resize([5, 6, 7], 175), *range(8, 31), 40, 40]))
    assert len(result.table.classes) == 27
    rare = [finding.message for finding in result.findings if finding.kind == "rare_class"]
    assert rare[0].startswith("Class '8' has only 1 row")
    assert "'40'" in rare[-1]
