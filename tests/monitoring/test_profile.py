"""What a champion remembers of its training table."""

import numpy as np
import pandas as pd
import pytest

from evenhand.champion.profile import Profile
from evenhand.champion.profiling import Context, summarise_column
from evenhand.scoring.grouped import Grouping
from evenhand.table.words import word_sets


def summary_of(values, kind, groups=None, labels=None, times=None):
    rows = np.arange(len(values))
    context = Context(Grouping(rows if groups is None else groups), rows * 0 if labels is None else labels, times)
    return summarise_column(pd.Series(values), kind, context)


def test_numbers_are_summarised_by_quantiles():
    summary = summary_of([*range(1, 101), *[np.nan] * 25], "number")
    assert (summary.missing, summary.quantile(0), summary.quantile(0.5), summary.quantile(1)) == (0.2, 1, 50, 100)


def test_a_category_that_one_group_alone_has_counts_as_unseen():
    summary = summary_of(["a"] * 5 + ["b", "b", "c", "d", None], "category", np.array([0, 1, 2, 3, 4, 5, 5, 6, 7, 8]))
    assert (summary.common, summary.unseen, summary.missing) == ({"a": 0.5, "b": 0.2}, 0.4, 0.1)


def test_only_words_of_many_texts_are_kept():
    texts = [f"Parcel late, case{number}" for number in range(10)] + ["Ann Smith rang"] * 30
    assert summary_of(texts, "text").common == {"late": 0.25, "parcel": 0.25}


def test_a_telling_word_is_kept_though_it_is_not_among_the_commonest():
    labels, filler = np.arange(200) < 15, " ".join(f"w{number}" for number in range(100))
    texts = [f"{filler} case{at} {'refund' * int(rare)}" for at, rare in enumerate(labels)]
    assert summary_of(texts, "text", labels=labels.astype(int)).common["refund"] == 15 / 200


def test_words_are_found_in_any_script():
    assert word_sets(pd.Series(["Didn't pay—€5!", "退款 ok", "हिन्दी भाषा।", None])) == [
        {"didn't", "pay", "€5"},
        {"退", "款", "ok"},
        {"हिन्दी", "भाषा"},
        set(),
    ]


def test_ten_copies_of_each_row_are_worth_one():
    summary = summary_of(np.repeat(np.arange(50.0), 10), "number", np.repeat(np.arange(50), 10))
    assert set(summary.marks.worth) == {50}


def test_a_number_that_never_falls_with_time_is_a_clock():
    times = np.arange(6)
    assert summary_of([2020, 2020, 2021, 2021, 2022, 2022], "number", times=times).clock
    assert not summary_of([11, 12, 1, 2, 3, 4], "number", times=times).clock


def test_the_profile_repeats_the_verdict_and_survives_json(shared_study):
    table, verdict = shared_study.comparison.prepared.table, shared_study.verdict
    profile = shared_study.predictor.profile
    assert Profile.model_validate_json(profile.model_dump_json()) == profile
    assert profile.columns[verdict.importance[0].column].dependence == verdict.importance[0].loss
    for promised, row in zip(profile.promise.classes, verdict.expected.classes, strict=True):
        assert promised.scores["recall"].values == pytest.approx([row["recall"]])
    assert not any(text in profile.model_dump_json() for text in table.features["remark"])
