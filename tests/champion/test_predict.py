import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

from evenhand.errors import UserError
from evenhand.files import read_csv
from evenhand.project.commands import predict

COLUMNS = {"prediction", "p_NA", "p_>50K", "p_=1+1", "confidence"}


@pytest.fixture
def run(shared_study, tmp_path):
    def run(rows, out="out.parquet", keep=()):
        rows.to_csv(tmp_path / "new.csv", index=False, encoding="utf-8")
        predict.run(shared_study.paths.champion, tmp_path / "new.csv", tmp_path / out, keep)
        return read_csv(tmp_path / out, text=["prediction", *keep]) if "csv" in out else pd.read_parquet(tmp_path / out)

    return run


@pytest.fixture
def awkward(orders):
    """Columns reversed, one extra, an unseen category, and a gap in every column."""
    rows = orders.head(30).iloc[:, ::-1].assign(extra="x").astype(object)
    rows.loc[0, "colour"] = "unseen"
    for position in range(rows.shape[1]):
        rows.iloc[position + 1, position] = None
    return rows


def test_both_formats_hold_the_same_answers_and_the_kept_column(run, orders, tmp_path):
    from_csv, from_parquet = run(orders, "out.csv", ["id"]), run(orders, keep=["id"])
    assert set(from_csv) == {"id", *COLUMNS}
    pd.testing.assert_frame_equal(from_csv, from_parquet, check_dtype=False)
    assert list(from_csv["id"]) == list(orders["id"])
    assert (from_csv["prediction"] == orders["outcome"]).mean() > 0.7
    np.testing.assert_allclose(from_csv.filter(like="p_").sum(axis=1), 1, rtol=1e-5)
    assert '"\'=1+1"' in (tmp_path / "out.csv").read_text(encoding="utf-8")


def test_batches_change_nothing(run, orders, monkeypatch, capsys):
    whole, said = run(orders, keep=["id"]), capsys.readouterr().out
    monkeypatch.setattr("evenhand.reading.text.BLOCK", 2000)
    monkeypatch.setattr("evenhand.reading.layout.HEAD_ROWS", 10)
    pd.testing.assert_frame_equal(run(orders, keep=["id"]), whole, atol=1e-5)
    assert capsys.readouterr().out == said


def test_scores_equal_scikit_learns_with_new_and_missing_labels(run, orders, capsys):
    rows = orders.copy()
    rows.loc[:9, "outcome"], rows.loc[10:14, "outcome"] = "brand new", None
    answers = run(rows)["prediction"][rows["outcome"].notna()]
    macro, weighted = (f1_score(rows["outcome"].dropna(), answers, average=kind) for kind in ("macro", "weighted"))
    said = capsys.readouterr().out
    assert f"On the 235 rows with a label: macro F1 {macro:.3f}, weighted F1 {weighted:.3f}" in said
    assert "count as mistakes (10 rows): 'brand new'" in said


def test_no_label_no_scores(run, orders, capsys):
    assert len(run(orders.drop(columns="outcome").head(1))) == 1
    assert "F1" not in capsys.readouterr().out


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda rows: rows.drop(columns="count"), {}, "count"),
        (lambda rows: rows, {"keep": ["ID"]}, "Did you mean 'id'"),
        (lambda rows: rows.assign(prediction=1), {"keep": ["prediction"]}, "has a column of that name"),
        (lambda rows: rows, {"out": "out.xlsx"}, "must name a .csv or .parquet"),
        (lambda rows: rows, {"out": "new.csv"}, "overwrite the input"),
        (lambda rows: rows, {"out": "new.csv/out.csv"}, "Cannot write"),
    ],
)
def test_a_mistake_is_named_and_costs_no_file(run, orders, tmp_path, change, options, message):
    (tmp_path / "out.parquet").write_bytes(b"earlier")
    with pytest.raises(UserError, match=message):
        run(change(orders), **options)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["new.csv", "out.parquet"]
    assert (tmp_path / "out.parquet").read_bytes() == b"earlier"
    assert "outcome" in pd.read_csv(tmp_path / "new.csv", encoding="utf-8")


@pytest.mark.filterwarnings("ignore:'colour' has a category")
def test_pyfunc_answers_the_same_for_any_dtypes(run, shared_study, awkward, tmp_path, monkeypatch):
    import mlflow.pyfunc

    monkeypatch.chdir(tmp_path)  # MLflow may make a store here
    model, expected = mlflow.pyfunc.load_model(str(shared_study.paths.champion)), run(awkward)
    assert model.metadata.get_output_schema().input_names() == list(expected)
    dated = awkward.assign(day=pd.to_datetime(awkward["day"]))
    for rows in (awkward, awkward.infer_objects(), awkward.astype("str"), awkward.convert_dtypes(), dated):
        pd.testing.assert_frame_equal(model.predict(rows), expected)
    for row in range(10):
        pd.testing.assert_frame_equal(model.predict(awkward.iloc[[row]]), expected.iloc[[row]], atol=1e-5)
