"""The report's explanations."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from evenhand.champion.importance import Effect, Influence, permutation_importance
from evenhand.champion.simple_tree import Condition, imitate, lesson_and_exam, roundest
from evenhand.champion.telling_words import telling_words
from evenhand.report.results import Results
from evenhand.report.sections import reasons
from evenhand.scoring.objective import Objective
from evenhand.settings import Goal
from evenhand.table.notation import Notation
from evenhand.table.schema import Schema
from evenhand.table.writing import written

FILLER = ["box", "blue", "the", "came", "today", "with", "my", "order", "and", "paper", "note", "was"]
CHEAP = "data.target=label", "models=[tree]", "remedies=[none]", "split.folds=2", "refits=1"
SCHEMA = Schema(
    target="y",
    classes=["no", "yes"],
    kinds={"dose": "number", "day": "date", "plan": "category", "note": "text"},
    notations={"dose": Notation(unit="mg", decimal=",")},
)


@pytest.fixture(scope="module")
def results(study_in, tmp_path_factory):
    random, rows = np.random.default_rng(0), 600
    weight, refund = random.integers(5, 12, rows) * 10, random.random(rows) < 0.2
    table = pd.DataFrame(
        {
            "noise": random.normal(size=rows),
            "weight": [f"{value} kg" for value in weight],
            "note": [" ".join([*random.choice(FILLER, 7), *["refund"] * int(own)]) for own in refund],
            "label": np.select([weight > 100, refund], ["heavy", "money"], "fine"),
        }
    )
    return Results.of(study_in(tmp_path_factory.mktemp("why"), table, *CHEAP).comparison)


def test_words_directions_and_rules_are_the_planted_ones(results):
    summary = reasons.summarise(results)
    assert dict(summary["words"]["note"]) == {"money": ["refund"]}
    assert summary["effects"][0]["claim"] == "“heavy” is likelier at higher values."
    assert summary["effects"][0]["steps"][-1] == "110 kg"
    rules = {rule["label"]: sorted(rule["when"]) for rule in summary["tree"]["rules"]}
    assert rules["money"] == ["note has “refund”", "weight is at most 100 kg"]
    assert rules["fine"] == ["note lacks “refund”", "weight is at most 100 kg"]


def test_what_the_rules_give_up_is_measured_on_the_test_rows(results):
    test = results.verdict.test
    truth = np.roll(test.predictions.truth, 1)  # so that the score is not a perfect one
    verdict = replace(results.verdict, test=replace(test, predictions=replace(test.predictions, truth=truth)))
    rows = results.table.features.iloc[results.split.test]
    by_hand = np.select([rows["weight"] > 100, rows["note"].str.contains("refund")], [1, 2], 0)
    tree = reasons.summarise(replace(results, verdict=verdict))["tree"]
    assert f"their macro F1 is {f1_score(truth, by_hand, average='macro'):.3f} " in tree["point"].detail
    assert sum(rule["leaf"].hits for rule in tree["rules"]) == (truth == by_hand).sum()


def test_with_no_test_rows_the_rules_are_scored_on_other_groups(results):
    held_out = results.verdict.expected.predictions
    learned, scored = lesson_and_exam(replace(results.verdict, test=None))
    assert len(scored.truth) == pytest.approx(len(held_out.truth) / 3, abs=2)
    assert not set(held_out.groups[learned]) & set(scored.groups)


def test_a_text_with_no_telling_word_gives_no_rules(results):
    only_text = [one for one in results.verdict.importance if one.column == "note"]
    assert imitate(results.table, replace(results.verdict, importance=only_text), {}, 0) is None


def test_the_cause_is_found_among_too_many_columns_to_shuffle(study):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 130))).add_prefix("x")
    found = study(table.assign(label=table["x77"].abs() > 1), *CHEAP).verdict.importance
    assert (found[0].column, len(found)) == ("x77", 40)


def test_importance_is_measured_at_the_real_shares(study):
    x = np.random.default_rng(0).normal(size=2000)
    champion = study(pd.DataFrame({"x": x[:200], "label": x[:200] > 0}), *CHEAP).predictor.champion
    rows = pd.DataFrame({"x": x})
    truth, accuracy = champion.decide(champion.probabilities(rows)), Objective.of(Goal(metric="accuracy"), ["a", "b"])
    weights = (np.array([0.9, 0.1]) / np.bincount(truth))[truth]
    losses = [permutation_importance(champion, rows, truth, accuracy, 0, own)[0].loss for own in (None, weights)]
    # A row goes wrong when it is given the value of a row of the other class.
    assert losses == pytest.approx([2 * 0.5 * 0.5, 2 * 0.9 * 0.1], abs=0.02)


def test_words_that_go_with_no_class_are_not_telling():
    random = np.random.default_rng(0)
    texts = pd.Series([" ".join(map(str, random.integers(300, size=12))) for _ in range(1000)])
    assert telling_words(texts, random.integers(3, size=1000), 0) == {}


def test_a_column_that_helps_when_shuffled_is_not_leaned_on():
    assert reasons.leaning([Influence("age", -0.01, 0.1)], "macro F1").claim.startswith("No single column")


@pytest.mark.parametrize(
    ("chances", "course"),
    [
        ([0.3, 0.2, 0.1], "likelier at lower values"),
        ([0.1, 0.3, 0.1], "likeliest around 2,5 mg"),
        ([0.3, 0.1, 0.2], "least likely around 2,5 mg"),
    ],
)
def test_a_course_is_told_for_the_rarer_class(chances, course):
    effect = Effect([1.0, 2.5, 4.0], np.column_stack([1 - np.array(chances), chances]))
    assert reasons.effect_of("dose", effect, SCHEMA)["claim"] == f"“yes” is {course}."


def test_a_rule_says_each_column_once():
    conditions = [
        Condition("dose", 1.0, or_blank=True),
        Condition("plan", "max", holds=False),
        Condition("dose", 9.0, holds=False),
        Condition("dose", 2.5),
        Condition("plan", None, holds=False),
        Condition("day", 19_723.0, or_blank=True),
    ]
    assert reasons.rule_text(conditions, SCHEMA) == [
        "dose is over 2,5 mg and at most 9 mg",
        "plan is not “max” or blank",
        "day is after 2024-01-01 (or blank)",
    ]


def test_numbers_keep_their_sign_of_money_or_per_cent():
    assert written(0.125, "number", Notation(symbol="%")) == "12.5%"
    assert written(12_345_678.9, "number", Notation(symbol="$")) == "$12345679"


@given(st.floats(-1e12, 1e12), st.floats(1e-3, 1e6))
def test_a_round_threshold_parts_the_same_rows(low, gap):
    assert low <= roundest(low, low + gap) < low + gap
