import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from evenhand.reading.cells import from_pandas
from evenhand.reading.numbers import parse_numbers
from evenhand.table.vectors import find_vectors, split_vectors

POINTS = [[39.1257, -77.1321], None, [0.5, 2.0]]


def written(pattern):
    return pa.array([point and pattern.format(*point) for point in POINTS])


FORMS = {
    **{form: written(form) for form in ("({}, {})", "[{},{}]", "[ {}\n {}]", "{}, {}", "POINT ({} {})", "{{{},{}}}")},
    "json strings": written('["{}", "{}"]'),
    "list": pa.array(POINTS),
    "fixed list": pa.array(POINTS, pa.list_(pa.float32(), 2)),
    "sliced": pa.array([[1.0], *POINTS], pa.large_list(pa.float64()))[1:],
    "arrays": from_pandas(pd.Series([point and np.array(point) for point in POINTS])),
    "tuples": from_pandas(pd.Series([point and tuple(point) for point in POINTS])),
}


def numbers(cells, lengths):
    return np.column_stack([parse_numbers(part) for part in split_vectors({"at": cells}, lengths).values()])


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_numbers(form):
    assert find_vectors({"at": FORMS[form]}) == {"at": 2}
    np.testing.assert_array_equal(numbers(FORMS[form], {"at": 2}), [POINTS[0], [np.nan] * 2, POINTS[2]])


@pytest.mark.parametrize("cell", ["(10, 20]", "1,3", "1.234,5", "(1,234.50)", "(12)", "1.2.3", "[7]", ["a", "b"]])
def test_what_is_no_vector(cell):
    assert find_vectors({"at": pa.array([cell] * 3)}) == {}


@pytest.mark.parametrize("cells", [pa.array([[1, 2, 3], [4], []]), pa.array(["[1, 2, 3]", "[4]", "[]"])])
def test_a_shorter_list_lacks_its_last_numbers(cells):
    expected = [[1, 2, 3], [4, np.nan, np.nan], [np.nan] * 3]
    np.testing.assert_array_equal(numbers(cells, find_vectors({"at": cells})), expected)


def test_a_cell_that_does_not_fit_is_unreadable_rather_than_missing():
    parts = split_vectors({"at": pa.array(["(1, 2)", "5", "(1, 2, 3)", "n/a"])}, {"at": 2})
    assert parts["at[1]"].to_pylist() == ["2", "5 (not 2 numbers)", "(1, 2, 3) (not 2 numbers)", None]


@pytest.mark.parametrize("typed", [True, False])
def test_a_model_reads_vectors_alike_from_any_file_or_frame(prepared, conformed, read_frame, noise, typed):
    points = np.random.default_rng(0).normal(size=(200, 2)).round(4)
    lists, text = noise(at=points.tolist()), noise(at=[f"({x}, {y})" for x, y in points])
    result = prepared(lists.to_parquet() if typed else text, target="label")
    assert result.columns == {"x": "number", "at[0]": "number", "at[1]": "number"}
    files = [conformed(file, result.schema) for file in (text, lists.to_parquet(), lists.to_json(orient="records"))]
    frames = [read_frame(frame, result.schema) for frame in (text, lists, noise(at=list(points)))]
    for read in (result.table.features, *files, *frames):
        np.testing.assert_array_equal(read[["at[0]", "at[1]"]], points)
