import numpy as np
import pandas as pd


def sizes(result):
    return sorted(np.bincount(result.table.groups).tolist(), reverse=True)


def test_identical_features_share_a_group_whatever_their_label_or_identifier(prepared, noise):
    frame = noise(id=range(200))
    frame.loc[[5, 9], "x"] = [0.0, -0.0]
    frame.loc[[5, 9], "label"] = ["a", "b"]
    result = prepared(frame, target="label")
    assert result.table.groups[5] == result.table.groups[9]
    assert sizes(result)[:2] == [2, 1]
    assert sizes(prepared(frame, target="label", duplicates="ignore"))[0] == 1


def test_independent_rows_are_split_at_random_even_if_identical(prepared, noise):
    frame = pd.concat([noise()] * 2)
    result = prepared(frame, independent=True)
    assert sizes(result)[0] == 1
    assert [finding.doubt for finding in result.findings if finding.kind == "duplicates"] == [False]
    assert sizes(prepared(frame, independent=True, duplicates="group"))[0] == 2


def test_a_pattern_that_is_too_common_is_split_plainly(prepared, noise):
    frame = noise()
    frame.loc[:59, "x"], frame.loc[60:62, "x"] = 0, 1
    assert sizes(prepared(frame))[:2] == [3, 1]
    assert sizes(prepared(frame, duplicates="group"))[:2] == [60, 3]


def test_heavy_oversampling_of_a_few_rows_stays_grouped(prepared, noise):
    frame = noise(label=["rare"] * 4 + ["usual"] * 196)
    assert sizes(prepared(pd.concat([frame, *[frame[:4]] * 48])))[:5] == [49, 49, 49, 49, 1]


def test_named_groups_are_joined_by_identical_rows_and_are_no_feature(prepared, noise):
    frame = noise(patient=[f"p{n // 4}" for n in range(198)] + ["", ""])
    frame.loc[4, "x"] = frame.loc[0, "x"]
    result = prepared(frame, target="label", group="patient")
    assert sizes(result) == [8] + [4] * 47 + [2, 1, 1]
    assert result.columns["patient"] == "dropped"


def test_common_patterns_do_not_chain_all_groups_into_one(prepared, noise):
    frame = noise(x=np.arange(200) * 7 % 41 / 2, patient=np.arange(200) // 4)
    assert sizes(prepared(frame, target="label", group="patient")) == [4] * 50
