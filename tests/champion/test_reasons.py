"""Why each row got its class."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest

from evenhand.champion.attribution import FLOOR, Attribution
from evenhand.champion.profile import ColumnSummary
from evenhand.champion.reasons import reasons_for
from evenhand.errors import UserError
from evenhand.table.intake import NewRows

FILLER = np.array(["box", "blue", "the", "came", "today", "with", "my", "order", "and", "paper", "note", "was"])


def planted(rows, seed):
    """Each rare class has one cause, in a column of its own kind."""
    random = np.random.default_rng(seed)
    cause = random.choice(["none", "weight", "plan", "remark", "age"], rows, p=[0.6, 0.1, 0.1, 0.1, 0.1])
    texts = [[*random.choice(FILLER, 7), *(["Refund!"] if own == "remark" else [])] for own in cause]
    weight = np.where(cause == "weight", random.uniform(90, 120, rows), random.uniform(50, 80, rows))
    return pd.DataFrame(
        {
            "noise": random.normal(size=rows).round(3),
            "weight": [f"{value:.1f} kg" for value in weight],
            "plan": np.where(cause == "plan", "trial", random.choice(["basic", "plus", "max"], rows)),
            "remark": [" ".join(random.permutation(words)) for words in texts],
            "age": np.where(cause == "age", np.nan, random.integers(18, 80, rows)),
            "day": (pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 300, rows), "D")).astype(str),
            "label": cause,
        }
    )


@pytest.fixture(scope="module")
def predictor(study_in, tmp_path_factory):
    grid = "models=[softmax]", "remedies=[none]", "split.folds=2", "refits=1"
    study = study_in(tmp_path_factory.mktemp("planted"), planted(500, 0), "data.target=label", *grid)
    return study.predictor


def told(predictor, rows, count=1):
    (batch,) = predictor.intake().read(NewRows.of(rows))
    return reasons_for(predictor, batch.features.set_axis(rows.index), count)


def test_the_first_reason_is_the_planted_cause_in_the_users_words(predictor):
    rows = planted(120, 1).query("label != 'none'").reset_index(drop=True)
    first = told(predictor, rows)["reason_1"]
    assert (first.str.split().str[0] == rows["label"]).mean() >= 0.95
    usual = first.groupby(rows["label"]).agg(lambda reasons: reasons.mode()[0])
    assert usual[["age", "plan", "remark"]].tolist() == ["age is blank", "plan = trial", "remark has “refund”"]
    heavy = rows.query("label == 'weight'").head(1).assign(weight="150.5 kg")
    assert told(predictor, heavy).iloc[0, 0] == "weight = 150.5 kg (higher than 99% of training rows)"


def test_a_rows_reasons_do_not_depend_on_its_neighbours(predictor):
    rows = planted(12, 2)
    alone = pd.concat([told(predictor, rows.iloc[[at]], 3) for at in (0, 7)], ignore_index=True)
    assert alone.equals(told(predictor, rows, 3).iloc[[0, 7]].reset_index(drop=True))


def test_every_column_is_named_once_and_further_reasons_are_blank(predictor):
    rows = pd.concat([planted(3, 3), pd.DataFrame({"plan": ["never seen"]})], ignore_index=True)
    for _, reasons in told(predictor, rows, 7).iterrows():
        assert sorted(reason.split()[0] for reason in reasons[:6]) == sorted(predictor.schema.kinds)
        assert pd.isna(reasons["reason_7"])
    assert told(predictor, rows.head(0), 2).shape == (0, 2)


def test_a_champion_with_no_profile_is_explained_against_blanks(predictor):
    rows = planted(100, 4).query("label == 'weight'")
    assert told(replace(predictor, profile=None), rows)["reason_1"].str.startswith("weight = ").all()


@pytest.mark.parametrize("count", [0, -1, 2.5, "3", 1000])
def test_a_bad_count_is_refused(predictor, count):
    with pytest.raises(UserError, match="whole number from 1 to 100"):
        told(predictor, planted(2, 0), count)


@dataclass
class Formula:
    """A champion whose log-odds, as reasons measure them, are `2a - b + 3ac - 1`."""

    def probabilities(self, rows):
        odds = np.exp(2 * rows.a - rows.b + 3 * rows.a * rows.c - 1)
        chance = (odds * (1 + FLOOR) - FLOOR) / (1 + odds)
        return np.column_stack([1 - chance, chance])

    def decide(self, probabilities):
        return probabilities.argmax(axis=1)


def test_credits_are_the_shapley_values_worked_out_by_hand():
    always_zero = ColumnSummary(kind="number", missing=0, quantiles=(0,) * 17)
    attribution = Attribution.of(Formula(), dict.fromkeys("abcd", always_zero))
    credits = attribution.of_columns(pd.DataFrame([[1.0] * 4], columns=list("abcd")), np.array([1]))
    assert credits[0] == pytest.approx([2 + 1.5, -1, 1.5, 0])
