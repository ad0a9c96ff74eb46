import pytest

from evenhand.comparing.grid import Cell
from evenhand.report.sections import remedies

MATRIX = [[76, 4], [10, 10]]


def effects(metric, **changes):
    """Each remedy changes `metric` by the given amount, give or take 0.05, gains recall and loses precision."""
    return [
        {
            "remedy": remedy,
            "model": model,
            "metric": name,
            "effect": by,
            "effect_low": by - 0.05,
            "effect_high": by + 0.05,
        }
        for remedy, change in changes.items()
        for model in (None, "tree")
        for name, by in ((metric, change), ("recall_macro", 0.1), ("precision_macro", -0.2))
    ]


@pytest.mark.parametrize(
    ("metric", "claim", "worse"),
    [
        ("f1_macro", "macro F1 improved with smote (+0.100).", "undersample (\N{MINUS SIGN}0.200)"),
        ("cost", "cost per row improved with undersample (\N{MINUS SIGN}0.200).", "smote (+0.100)"),
    ],
)
def test_what_counts_as_help_follows_the_metric(by_hand, metric, claim, worse):
    cells = [{"name": "tree + smote", metric: 0.6}, {"name": "tree + none", metric: 0.5}]
    found = effects(metric, smote=0.1, undersample=-0.2, threshold=0.01)
    summary = remedies.summarise(by_hand(MATRIX, cells, found, metric=metric))
    overall, pairs, trade = summary.points
    assert overall.claim.endswith(claim)
    assert overall.detail == f"The average fell with {worse}. There was no clear change with threshold (+0.010)."
    assert pairs.claim == "Of 3 candidates with a remedy, 1 clearly gained and 1 clearly lost."
    assert trade.claim == "In 3 of 3 candidates the remedy bought recall with precision."
    shades = [tile["shade"] for tile in summary.heat[metric]]
    assert shades == ([0, 1] if metric == "cost" else [1, 0])


@pytest.mark.parametrize(("name", "advice"), [("tree + smote", "Add none"), ("tree + none", "No remedy was tried")])
def test_it_says_why_there_is_nothing_to_compare(by_hand, name, advice):
    (point,) = remedies.summarise(by_hand(MATRIX, [{"name": name}])).points
    assert advice in point.detail


def test_the_heat_map_has_no_trials_and_no_scores_that_cannot_be_compared(by_hand):
    cells = [
        {"name": "tree_trial1 + none", "family": "tuned", "f1_macro": 0.9},
        {"name": "tree + none", "f1_macro": 0.8},
        {"name": "knn + none", "finished": False},
        {"name": "mlp + none", "finished": False, "status": "failed"},
    ]
    heat = remedies.summarise(by_hand(MATRIX, cells)).heat["f1_macro"]
    assert [(tile["model"], tile["text"]) for tile in heat] == [
        ("tree", "0.800"),
        ("knn", "lost race"),
        ("mlp", "failed"),
    ]
    assert heat[0]["shade"] == 1


@pytest.mark.parametrize(("model", "use"), [("xgboost", "which it did not hurt"), ("tree", "undo the harm")])
def test_a_remedy_that_hurt_on_average_yet_is_in_the_champion_is_explained(by_hand, model, use):
    members = [
        (Cell(model, name, "", "probability", [model], name), share) for name, share in (("none", 0.6), ("smote", 0.4))
    ]
    cells = [{"name": "tree + none"}, {"name": "tree + smote"}]
    results = by_hand(MATRIX, cells, effects("f1_macro", smote=-0.1), verdict={"members": members})
    point = remedies.summarise(results).points[1]
    assert point.claim == "40% of the champion uses smote all the same."
    assert point.detail.startswith(f"It scored worse with single trees. The champion uses it with {model}")
    assert use in point.detail
