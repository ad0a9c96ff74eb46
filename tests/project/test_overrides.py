import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenhand.errors import UserError
from evenhand.project.configuration.overrides import as_text, read_choices, read_value, split_argument


@pytest.mark.parametrize(
    ("key", "text", "value"),
    [
        ("data.path", "données (1).csv", "données (1).csv"),
        ("data.path", r"C:\new\table.csv", r"C:\new\table.csv"),
        ("data.path", "'f (1).csv'", "f (1).csv"),
        ("data.target", "a<b, c", "a<b, c"),
        ("data.target", "[mm] size", "[mm] size"),
        ("data.target", "{x}", "{x}"),
        ("data.target", "010", "010"),
        ("data.target", "null", None),
        ("data.target", "'null'", "null"),
        ("models", "softmax", "softmax"),
        ("models", "a,b", ["a", "b"]),
        ("models", "[a, b,]", ["a", "b"]),
        ("remedies", "none", "none"),
        ("data.drop", "[size [mm], 'a<b, c', owner's age]", ["size [mm]", "a<b, c", "owner's age"]),
        ("data.drop", "[]", []),
        ("costs", "[{truth: >50K, predicted: no, cost: 5}]", [{"truth": ">50K", "predicted": "no", "cost": "5"}]),
        ("require", '[{"label":"12:30","recall":0.9}]', [{"label": "12:30", "recall": "0.9"}]),
        ("split", "{folds: 3}", {"folds": "3"}),
        ("model.tree.max_depth", "3", 3),
        ("model.tree.max_depth", "None", None),
        ("model.softmax.tol", "1e-3", 0.001),
        ("model.softmax.fit_intercept", "False", False),
        ("model.tree.random_state", "${seed}", "${seed}"),
        ("model.knn.weights", "'3'", "3"),
        ("model.mlp.hidden_layer_sizes", "(64, 32)", [64, 32]),
        ("model.tree.class_weight", "{0: 1, 1: 2.5}", {0: 1, 1: 2.5}),
    ],
)
def test_a_value_is_read_as_typed(key, text, value):
    assert read_value(key, text) == value


def test_a_sweep_splits_on_the_outermost_commas_only():
    assert read_choices("models", "[a,b],c") == [["a", "b"], "c"]
    assert read_choices("data.path", "é (1).csv,'a,b.csv'") == ["é (1).csv", "a,b.csv"]
    assert read_choices("model.mlp.hidden_layer_sizes", "(8,),(8,4)") == [[8], [8, 4]]


@pytest.mark.parametrize("text", ["[a", "a]", "[{truth}]", "a,,b", "[a]b"])
def test_a_malformed_value_names_its_key(text):
    with pytest.raises(UserError, match="value of costs"):
        read_value("costs", text)


def test_an_argument_needs_a_key_and_a_value():
    assert split_argument("++a.b=c=d") == ("a.b", "c=d")
    with pytest.raises(UserError, match="key=value"):
        split_argument("table.csv")


@settings(derandomize=True, database=None)
@given(st.lists(st.text("ab é,[]{}:'\"$\\", max_size=6), max_size=3))
def test_any_list_of_names_survives_being_written_and_read(names):
    assert read_value("data.drop", as_text(names)) == names
