import pandas as pd
import pytest
from sklearn.metrics import f1_score

from evenhand.report.sections import methods


@pytest.fixture(scope="module")
def first_fold(awkward):
    return pd.read_parquet(awkward.paths.reports / "predictions.parquet").query("fold == 0 and remedy == 'none'")


def test_each_part_appears_only_with_its_models(awkward, by_hand):
    assert list(methods.summarise(awkward)) == ["reductions", "losses", "growth", "descent"]
    assert methods.summarise(by_hand([[5, 0], [0, 5]], [{"name": "softmax + none"}])) == {}


def test_margins_below_zero_are_the_mistakes(awkward, first_fold):
    steps = methods.summarise(awkward)["losses"]["margins"]
    for model in ("ovr_hinge", "ovr_logistic"):
        own = first_fold[first_fold["model"] == model]
        below = sum(step["share"] for step in steps if step["model"] == model and step["margin"] < 0)
        assert below == pytest.approx((own["truth"] != own["predicted"]).mean())


def test_the_single_tree_is_scored_on_the_fold_of_the_ensembles(awkward, first_fold):
    own = first_fold[first_fold["model"] == "tree"]
    assert methods.summarise(awkward)["growth"]["tree"] == pytest.approx(
        f1_score(own["truth"], own["predicted"], average="macro")
    )


@pytest.mark.parametrize(
    ("most", "claim"), [(9, "stopped early, after 3 of 9 epochs."), (3, "ran to its limit of 3 epochs.")]
)
def test_where_descent_stopped(by_hand, most, claim):
    results = by_hand([[5, 0], [0, 5]], [{"name": "mlp + none"}])
    results.grid.details["mlp+none"] = {"loss_curve": [3, 2, 1], "max_epochs": most}
    assert methods.summarise(results)["descent"]["points"][0].claim == f"mlp + none {claim}"
