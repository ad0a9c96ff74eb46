from hashlib import sha256

import numpy as np
import pandas as pd
import pytest

from evenhand.errors import UserError
from evenhand.project.paths import Paths
from evenhand.project.stages import prepare, split
from evenhand.project.stages.handover import load
from evenhand.settings import DataSettings, Execution, SplitSettings
from evenhand.stage_settings import PrepareStage, SplitStage
from evenhand.table.splitting import split_rows


def test_a_test_file_is_read_by_the_training_files_rules(prepared, save):
    test = save("y;x\nb.;3,5\nnew;oops\n;1\na;2\n", "test.csv")
    result = prepared("x,y\n1,a\n2,b\n2.5,a\n4,b\n", test_path=str(test))
    table = result.table
    assert table.classes == result.schema.classes == ["a", "b", "new"]
    assert table.labels.tolist() == [0, 1, 0, 1, 1, 2, 0]
    assert table.given_test.tolist() == [False] * 4 + [True] * 3
    assert table.rows.tolist() == [0, 1, 2, 3, 0, 1, 3]
    np.testing.assert_array_equal(table.features["x"], [1, 2, 2.5, 4, 3.5, np.nan, 2])
    assert ["in 1 row" in finding.message for finding in result.findings if finding.kind == "duplicates"] == [True]


@pytest.mark.parametrize(("setting", "cause"), [("group", "share 1 group"), ("time", "1 row from before")])
def test_a_test_file_must_honour_groups_and_time(prepared, save, noise, setting, cause):
    frame, settings = noise(week=np.arange(200) // 10), {"target": "label", setting: "week"}
    apart = prepared(frame[:150], test_path=str(save(frame[150:], "test.csv")), **settings)
    assert apart.table.given_test.sum() == 50
    with pytest.raises(UserError, match=cause):
        prepared(frame[:150], test_path=str(save(frame.iloc[[0, 199]], "test.csv")), **settings)


def test_times_follow_the_dates_and_not_their_text(prepared):
    result = prepared("day,x,y\n13/01/2024,1,a\n02/03/2023,2,b\n,3,a\n01/02/2024,1,b\n", time="day", drop=["day"])
    assert np.argsort(result.table.times).tolist() == [1, 0, 2]
    assert [finding.column for finding in result.findings if finding.kind == "missing_time"] == ["day"]
    assert list(result.table.features) == ["x"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"time": "town"}, "needs dates or numbers"),
        ({"group": "label"}, "is the label"),
        ({"drop": ["twn"]}, "data.drop names 'twn'.*Did you mean 'town'"),
        ({"segments": ["twn"]}, "data.segments names 'twn'.*Did you mean 'town'"),
        ({"drop": ["x"], "keep": ["x"]}, "Remove it from one"),
    ],
)
def test_settings_that_do_not_fit_the_table(prepared, noise, settings, cause):
    with pytest.raises(UserError, match=cause):
        prepared(noise(town=["p", "q"] * 100), target="label", **settings)


def test_segments_are_text_for_the_rows_of_both_files_and_need_not_be_features(prepared, save):
    test = save("y,Region,x,who,age\nb,south,5,p9,30\n,west,6,p9,40\na,,7,p8,20\n", "test.csv")
    train = "region,who,age,x,y\nnorth,p1,20,1,a\n south ,p2,30,2,b\neast,p3,20,3,\n,p1,30,4,b\nnorth,p4,,8,a\n"
    settings = {"segments": ["REGION", "who", "age"], "drop": ["region"], "group": "who"}
    table = prepared(train, test_path=str(test), **settings).table
    assert table.segments.fillna("-").to_dict("list") == {
        "region": ["north", "south", "-", "north", "south", "-"],
        "who": ["p1", "p2", "p1", "p4", "p9", "p8"],
        "age": ["20", "30", "30", "-", "30", "20"],
    }
    with pytest.raises(UserError, match=r"short.csv lacks the column 'region'"):
        prepared(train, test_path=str(save("y,x,who,age\nb,5,p9,30\n", "short.csv")), **settings)


def test_the_stages_save_what_they_made_and_repeat_to_the_byte(prepared, save, noise, tmp_path, capsys):
    frame = noise(labels=["p", None] * 100, day=pd.date_range("2024-01-01", periods=200), id=range(200))
    frame["near"] = frame["label"].map({"a": 0, "b": 20, "c": 40}) + frame["x"]
    file = save(frame[[*frame.columns.drop("label"), "label"]], "sales.v2.csv")
    outputs, division = [], {"split": SplitSettings(repeats=2), "seed": 0}
    for root in (tmp_path / "one", tmp_path / "two"):
        paths = Paths(root)
        prepare.run(PrepareStage(data=DataSettings(path=str(file)), **division), paths, Execution())
        split.run(SplitStage(**division), paths, Execution())
        outputs.append({path.relative_to(root): path.read_bytes() for path in root.rglob("*.*")})
    assert len(outputs[0]) == 2
    assert outputs[0] == outputs[1]
    assert not any(tmp_path.name.encode() in content for content in outputs[0].values())

    expected, saved = prepared(file), load(paths, "prepared")
    pd.testing.assert_frame_equal(saved.table.features, expected.table.features)
    assert saved.schema == expected.schema
    folds = zip(load(paths, "split").folds, split_rows(expected.table, division["split"], 0).folds, strict=True)
    assert all(np.array_equal(a.fit, b.fit) and np.array_equal(a.scored, b.scored) for a, b in folds)

    data = saved.summary()
    assert (data["name"], data["rows"], data["digest"]) == ("sales.v2", 200, sha256(file.read_bytes()).hexdigest())
    assert data["classes"] == frame["label"].value_counts().to_dict()
    assert data["columns"] == {"x": "number", "labels": "category", "day": "date", "id": "dropped", "near": "number"}
    printed = capsys.readouterr().out
    assert "'label', the last column" in printed
    assert "Warning: 'near' alone predicts the label in 100% of rows" in printed
