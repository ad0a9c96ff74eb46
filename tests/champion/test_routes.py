"""The command, Python, `mlflow.pyfunc` and HTTP give the same answers, warnings and refusals."""

import io
import json
import warnings
from contextlib import redirect_stderr
from dataclasses import dataclass
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import mlflow.pyfunc
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evenhand
from evenhand.champion.store import save_champion
from evenhand.project.commands import predict

INCOME, DOSE = "income", " dose "  # the training file's header has these spaces


def customers(rows, seed):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            INCOME: random.integers(20_000, 90_000, rows),
            DOSE: random.uniform(0.5, 12, rows).round(3),
            "member": random.choice(["yes", "no"], rows),
            "plan": random.choice(["basic", "family", "premium"], rows),
            "month": random.choice(["January", "February", "March"], rows),
            "joined": pd.Timestamp("1965-01-01") + pd.to_timedelta(random.integers(0, 20_000, rows), "D"),
        }
    )
    risks = [table[INCOME] < 45_000, table[DOSE] > 7, table["member"] == "no", table["joined"] > "2000-01-01"]
    return table.assign(churn=np.where(np.sum(risks, axis=0) >= 3, "leaves", "stays"))


NEW = customers(200, seed=1).drop(columns="churn")


@dataclass
class Routes:
    folder: Path

    def __post_init__(self):
        self.classifier, self.model = evenhand.load(self.folder), mlflow.pyfunc.load_model(str(self.folder))

    def command(self, rows):
        file, out = self.folder.with_name("new.csv"), self.folder.with_name("out.parquet")
        rows.to_csv(file, index=False, encoding="utf-8")
        with redirect_stderr(io.StringIO()) as said:
            predict.run(self.folder, file, out)
        for line in said.getvalue().splitlines():
            warnings.warn(line.removeprefix("Warning: "), stacklevel=1)
        return pd.read_parquet(out)

    def outcome(self, rows):
        """The answers or the refusal, and the warnings, on which the three local routes must agree."""
        first, *others = (attempt(route, rows) for route in (self.command, self.classifier.answers, self.model.predict))
        for other in others:
            assert_same(other[0], first[0])
            assert other[1] == first[1]
        return first


def attempt(route, rows):
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            return route(rows), [str(warning.message) for warning in caught]
        except ValueError as refusal:
            return str(refusal), []


def assert_same(found, expected):
    assert type(found) is type(expected), (found, expected)
    if isinstance(expected, str):
        assert found == expected
    else:
        pd.testing.assert_frame_equal(found, expected, check_dtype=False, atol=1e-6)


def post(port, body, kind="application/json"):
    request = Request(f"http://127.0.0.1:{port}/invocations", body.encode(), {"Content-Type": kind})
    try:
        with build_opener(ProxyHandler({})).open(request) as response:
            return pd.DataFrame(json.load(response)["predictions"])
    except HTTPError as refusal:
        assert refusal.code == 400
        return json.load(refusal)["message"].partition("\nError: ")[2]


@pytest.fixture(scope="module")
def routes(tmp_path_factory):
    """Trained on a file with semicolons and decimal commas."""
    root = tmp_path_factory.mktemp("routes")
    customers(600, seed=0).to_csv(root / "train.csv", sep=";", decimal=",", index=False)
    grid = {"models": ["tree"], "remedies": ["none"], "split": {"folds": 2}, "review": {"accuracy": 0.9}}
    result = evenhand.compare(root / "train.csv", "churn", **grid, refits=1, jobs=1, cache_gb=0)
    save_champion(result.champion.predictor_, root / "champion")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)  # MLflow may make a store here
        yield Routes(root / "champion")


@pytest.fixture(scope="module")
def expected(routes):
    answers, said = routes.outcome(NEW)
    assert not said
    assert (answers["prediction"] == customers(200, seed=1)["churn"]).mean() > 0.9
    return answers


def since_1970(unit):
    return lambda dates: (dates - pd.Timestamp(0)) // pd.Timedelta(1, unit)


def in_rows(share, change):
    return lambda column: column.astype(object).mask(np.arange(len(column)) < share * len(column), change(column))


SAME_MEANING = {
    "Y and N": ("member", lambda column: column.str[0].str.upper()),
    "truth values": ("member", lambda column: column == "yes"),
    "capitals": ("plan", lambda column: column.str.upper()),
    "points as text": (DOSE, lambda column: column.map("{:.3f}".format)),
    "commas as text": (DOSE, lambda column: column.map("{:.3f}".format).str.replace(".", ",")),
    "ISO dates": ("joined", lambda column: column.dt.strftime("%Y-%m-%dT%H:%M:%S.000")),
    **{f"{unit} since 1970": ("joined", since_1970(unit)) for unit in ("s", "ms", "us", "ns")},
}
RUINED = {
    "a unit in 99%": (INCOME, in_rows(0.99, lambda column: column.astype(str) + " USD")),
    "a unit in 40%": (INCOME, in_rows(0.4, lambda column: column.astype(str) + " USD")),
    "one word": (INCOME, lambda column: "withheld"),
    "other words": ("member", lambda column: column.map({"yes": "ja", "no": "nein"})),
    "codes for names": ("plan", lambda column: column.str.len()),
    "weeks for dates": ("joined", lambda column: column.dt.strftime("week %W")),
}
FAR = {
    "thousands": (INCOME, lambda column: column / 1000),
    "cents": (INCOME, lambda column: column * 100),
    "monthly": (INCOME, lambda column: column // 12),
    "all blank": (INCOME, lambda column: None),
    "a third blank": ("plan", in_rows(0.33, lambda column: None)),
    "a unit in 10%": (INCOME, in_rows(0.1, lambda column: column.astype(str) + " USD")),
    "one level renamed": ("plan", lambda column: column.replace("family", "household")),
    "later months": ("month", lambda column: column.map({"January": "April", "February": "May", "March": "June"})),
    "placeholder dates": ("joined", lambda column: "1800-01-01"),
}


def changed(rows, name, change):
    return rows.assign(**{name: change(rows[name])})


@pytest.mark.parametrize("case", SAME_MEANING)
def test_another_spelling_changes_no_answer(routes, expected, case):
    answers, said = routes.outcome(changed(NEW, *SAME_MEANING[case]))
    assert_same(answers, expected)
    assert not said


@pytest.mark.parametrize("case", RUINED)
def test_a_ruined_column_is_refused_with_examples(routes, case):
    name, rows = RUINED[case][0], changed(NEW, *RUINED[case])
    refusal, _ = routes.outcome(rows)
    assert refusal.startswith(f"{name!r} has")
    assert any(repr(str(cell)) in refusal for cell in rows[name])


@pytest.mark.parametrize("case", FAR)
def test_a_far_column_is_predicted_and_named(routes, case):
    answers, (warning,) = routes.outcome(changed(NEW, *FAR[case]))
    assert len(answers) == len(NEW)
    assert warning.startswith(repr(FAR[case][0]))


def test_an_odd_cell_in_each_column_is_fine(routes, expected):
    answers, said = routes.outcome(NEW.astype(object).mask(np.eye(*NEW.shape, k=0, dtype=bool), "odd"))
    assert_same(answers[6:], expected[6:])
    assert not said


def test_a_single_row_is_judged_too(routes, expected):
    row = NEW[:1]
    assert_same(routes.outcome(changed(row, *SAME_MEANING["points as text"]))[0], expected[:1])
    assert routes.outcome(row.assign(income=None))[1] == []
    assert "'37986 USD'" in routes.outcome(row.assign(income="37986 USD"))[0]
    assert "such as 'pending'" in routes.outcome(row.assign(income="pending"))[1][0]
    assert "values such as 37.98" in routes.outcome(row.assign(income=37.98))[1][0]


def test_rows_like_the_training_rows_are_not_named(routes):
    for seed, rows in enumerate([1, 2, 5, 10, 20, 50, 500] * 10):
        assert attempt(routes.classifier.predict, customers(rows, seed + 2))[1] == []


def test_the_start_of_a_sorted_file_is_not_named(routes):
    assert attempt(routes.classifier.predict, NEW.sort_values(INCOME)[:30])[1] == []


def test_a_column_is_judged_on_all_batches(routes, expected, monkeypatch):
    monkeypatch.setattr("evenhand.table.intake.batch_rows", lambda width: 10)
    answers, (warning,) = attempt(routes.classifier.answers, changed(NEW, *FAR["a unit in 10%"]))
    assert_same(answers[20:], expected[20:])
    assert "20 of its 200" in warning


def test_confidence_and_review_follow_the_prediction(routes, expected):
    assert list(expected["confidence"]) == [row[f"p_{row['prediction']}"] for _, row in expected.iterrows()]
    bar = routes.classifier.predictor_.champion.review_bar
    assert list(expected["review"]) == list(expected["confidence"] < bar)
    assert routes.model.metadata.get_output_schema().input_names() == list(expected)


def test_whole_numbers_may_name_the_columns(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = customers(200, seed=0).iloc[:, [0, 1, 2, 6]].set_axis(range(4), axis="columns")
    table.to_csv("headless.csv", index=False, header=False)
    for number, given_as in enumerate([table, "headless.csv"]):
        result = evenhand.compare(given_as, models=["tree"], remedies=["none"], split={"folds": 2}, jobs=1, cache_gb=0)
        save_champion(result.champion.predictor_, tmp_path / str(number))
        model, wanted = mlflow.pyfunc.load_model(str(number)), list(result.champion.predict(table.to_numpy()[:, :3]))
        for rows in (table, table[[2, 0, 1]], table.rename(columns=str), table.to_numpy()):
            assert list(model.predict(rows)["prediction"]) == wanted


def test_generated_tables_fare_alike_by_all_four_routes(routes, expected, started, port):
    changes = st.lists(st.sampled_from([*SAME_MEANING, *RUINED, *FAR]), max_size=3)

    @settings(max_examples=40, derandomize=True, deadline=None, database=None)
    @given(st.integers(2, 99), st.sampled_from([1, 2, 7, 80]), changes, st.permutations(range(6)), st.booleans())
    def check(seed, size, cases, order, as_text):
        rows = customers(size, seed).iloc[:, list(order)]
        for name, change in dict((SAME_MEANING | RUINED | FAR)[case] for case in cases).items():
            rows = changed(rows, name, change)
        rows = rows.astype("str") if as_text else rows
        body = rows.to_json(orient="records" if seed % 2 else "split", date_format="iso")
        served = post(port, f'{{"dataframe_{"records" if seed % 2 else "split"}": {body}}}')
        assert_same(served, routes.outcome(rows)[0])

    serve = ("mlflow", "models", "serve", "-m", routes.folder, "--env-manager", "local", "--host", "127.0.0.1")
    with started(*serve, "--port", port, port=port):
        check()
        records = changed(NEW, "joined", since_1970("ms")).to_dict("records")
        for key in ("dataframe_records", "instances", "inputs"):
            assert_same(post(port, json.dumps({key: records})), expected)
        assert_same(post(port, json.dumps({"inputs": records[0]})), expected[:1])
        assert_same(post(port, NEW.to_csv(index=False), "text/csv"), expected)
