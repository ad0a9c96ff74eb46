import re

import numpy as np
import pandas as pd
import pytest

from evenhand.settings import DataSettings, SplitSettings
from evenhand.table.dependence import search as searching
from evenhand.table.dependence.clumps import find_neighbours
from evenhand.table.dependence.evidence import flattery
from evenhand.table.preparation import Frames, prepare
from evenhand.table.splitting import split_rows

RANDOM = np.random.default_rng(0)
ROWS = 900
OWNER = np.arange(ROWS) // 3
OWN_LABEL = RANDOM.choice(3, ROWS, p=[0.6, 0.3, 0.1])[OWNER]
NOISE = RANDOM.normal(size=(ROWS, 6))
HOURS = pd.date_range("2024-01-01", periods=ROWS, freq="h")
WALKS, RUNS = NOISE.cumsum(axis=0), RANDOM.integers(3, size=ROWS)[np.arange(ROWS) // 30]
CODES = np.char.add("C", OWNER.astype(str))
SHUFFLE = RANDOM.permutation(ROWS)


def table(features, labels, **columns):
    return pd.DataFrame(features).add_prefix("x").assign(**columns, label=labels)


def search(frame, test=None, **settings):
    data = DataSettings(path="table", test_path=None if test is None else "test", **settings)
    result = prepare(data, Frames(frame.reset_index(drop=True), test))
    return result, [finding for finding in result.findings if finding.kind == "dependence"]


def sides(result):
    split = split_rows(result.table, SplitSettings(), 0)
    return [(split.train, split.test)] + [(fold.fit, fold.scored) for fold in split.folds]


def own(levels):
    return RANDOM.integers(levels, size=ROWS)[OWNER]


ENTITIES = {
    "a code": table(NOISE, OWN_LABEL, who=CODES),
    "a number with any name": table(NOISE, OWN_LABEL, ref=own(10**6)),
    "a date of birth": table(NOISE, OWN_LABEL, born=pd.Timestamp("1950") + pd.to_timedelta(own(20_000), "D")),
    "the start of a code": table(NOISE[OWNER] + NOISE, OWN_LABEL, visit=[f"{c}_{n % 3}" for n, c in enumerate(CODES)]),
    "a rare class": table(NOISE, own(12) == 0, who=CODES),
    "many classes": table(NOISE, own(30), who=CODES),
    "a wide table": table(RANDOM.normal(size=(ROWS, 230)), OWN_LABEL, who=CODES),
    "constant attributes": table(NOISE, OWN_LABEL, age=own(60), months=own(40), region=own(12), plan=own(4)),
    "three exports": table(NOISE[OWNER], OWN_LABEL, exported_at=HOURS[np.arange(ROWS) % 3]),
    "jitter": table(NOISE[OWNER] + 0.03 * NOISE, OWN_LABEL),
    "jitter and free columns": table(np.c_[NOISE[OWNER] + 0.01 * NOISE, NOISE[SHUFFLE, :3]], OWN_LABEL),
    "text": table(
        NOISE[:, :0],
        OWN_LABEL,
        note=[f"w{' w'.join(map(str, row))} n{n}" for n, row in enumerate(np.c_[*map(own, [999] * 12)])],
    ),
}


@pytest.mark.parametrize("kind", ENTITIES)
def test_an_entitys_rows_stay_together(kind):
    result, [finding] = search(ENTITIES[kind].iloc[SHUFFLE])
    assert "data.independent=true" in finding.message
    assert all(np.isin(OWNER[SHUFFLE][scored], OWNER[SHUFFLE][fit]).mean() < 0.05 for fit, scored in sides(result))
    assert result.table.groups.max() > 200


def test_the_finding_gives_both_figures_and_the_identifier_is_no_feature():
    result, [finding] = search(ENTITIES["a code"])
    at_random, apart = map(float, re.findall(r"[01]\.\d\d", finding.message))
    assert at_random > 0.65
    assert apart == pytest.approx(1 / 3, abs=0.07)
    assert (finding.column, finding.doubt, result.table.group_columns) == ("who", True, ("who",))
    assert (result.columns["who"], "who" in result.schema.kinds, "who" in result.table.features) == (
        "dropped",
        False,
        False,
    )
    assert search(ENTITIES["a code"], keep=["who"])[0].columns["who"] == "category"


def test_exports_are_told_by_what_differs_and_keep_their_features():
    result, [finding] = search(ENTITIES["three exports"])
    assert finding.message.startswith("Many rows repeat another in all but 'exported_at'.")
    assert "dropped" not in result.columns.values()


MACHINE = np.arange(ROWS) % 5
LOGS = {
    "a date": table(WALKS, RUNS, at=HOURS),
    "a date and no wandering": table(NOISE, RUNS, at=HOURS),
    "a counter": table(WALKS, RUNS, n=np.arange(ROWS)),
    "seconds": table(NOISE, RUNS, t=1_700_000_000 + RANDOM.integers(1, 9000, ROWS).cumsum()),
    "a few long runs": table(WALKS, np.arange(ROWS) // 130 % 2, at=HOURS),
    "machines side by side": table(
        NOISE.reshape(-1, 5, 6).cumsum(axis=0).reshape(ROWS, 6),
        RANDOM.integers(2, size=(ROWS, 5))[np.arange(ROWS) // 75, MACHINE],
        at=HOURS,
        machine=np.array(list("abcde"))[MACHINE],
    ),
}


@pytest.mark.parametrize(
    ("frame", "order"),
    [*((log, SHUFFLE) for log in LOGS.values()), (table(WALKS, RUNS), np.arange(ROWS))],
    ids=[*LOGS, "the file"],
)
def test_labels_that_run_in_time_are_scored_on_later_rows(frame, order):
    result, findings = search(frame.iloc[order])
    assert "The labels run in the order of" in findings[-1].message
    assert all(order[fit].max() < order[scored].min() for fit, scored in sides(result))


def by_shop(shops, **columns):
    shop = np.random.default_rng(shops).integers(shops, size=ROWS)
    labels = NOISE[:, 0] + 1.5 * NOISE[shop, 1] + NOISE[SHUFFLE, 2] > 1
    return table(NOISE[:, [0, 3, 4, 5]], labels, shop_id=shop, **{name: own[shop] for name, own in columns.items()})


SORTED, AGE = np.sort(RANDOM.integers(12, size=ROWS)), RANDOM.integers(18, 90, ROWS)
INDEPENDENT = {
    "shops that sway the label": by_shop(40).astype({"shop_id": str}),
    "products with a price": by_shop(60, price=NOISE[:, 5]),
    "sorted by shop": by_shop(30).sort_values("shop_id"),
    "sorted by label": table(NOISE[SORTED] + NOISE, SORTED, n=np.arange(ROWS)),
    "two files sorted by label": table(NOISE[SORTED] + NOISE, SORTED).iloc[np.argsort(SHUFFLE % 2, kind="stable")],
    "sorted by a feature": table(NOISE, NOISE[:, 0] > 0.5).sort_values("x0"),
    "a threshold on age": table(NOISE, AGE > 60, age=AGE),
    "a log of unrelated events": table(NOISE, NOISE[:, 0] > 0.5, at=HOURS),
    "customers whose labels differ": table(NOISE, NOISE[:, 0] > 0.5, who=CODES),
}


@pytest.mark.parametrize("kind", INDEPENDENT)
def test_what_only_looks_dependent_is_split_at_random(kind):
    result, findings = search(INDEPENDENT[kind])
    assert (findings, result.table.times, result.table.groups.max()) == ([], None, ROWS - 1)
    assert {name for name, kind in result.columns.items() if kind == "dropped"} <= {"n"}


@pytest.mark.parametrize("settings", [{"independent": True}, {"time": "at"}])
def test_the_users_word_ends_the_search(settings):
    result, findings = search(ENTITIES["a code"].assign(at=HOURS), target="label", **settings)
    assert (findings, result.table.groups.max(), result.columns["who"]) == ([], ROWS - 1, "category")


def test_the_search_never_sees_the_label_of_a_test_row(monkeypatch):
    seen = []
    monkeypatch.setattr(searching, "flattery", lambda *given: seen.append((given[2], flattery(*given))) or seen[-1][1])
    for frame in (ENTITIES["a code"], LOGS["a date"], INDEPENDENT["a log of unrelated events"]):
        seen.clear()
        result, findings = search(frame)
        decisive = [labels for labels, scores in seen if scores or not findings]
        assert decisive
        assert all((labels[sides(result)[0][1]] == -1).all() for labels in decisive)


@pytest.mark.parametrize(
    ("frame", "fault"), [(ENTITIES["a code"], "shares a group with the training file"), (LOGS["a date"], "is earlier")]
)
def test_a_test_file_is_kept_as_given_and_checked_against_what_was_found(frame, fault):
    train, test = frame[:750], frame[750:]
    result, findings = search(train, test)
    assert search(train, test.assign(label=test["label"].to_numpy()[::-1]))[1] == findings != []
    assert sides(result)[0][1].tolist() == list(range(750, ROWS))
    assert len(set(result.table.groups[750:])) == (50 if "who" in frame else 150)
    assert not any(fault in finding.message for finding in result.findings)
    mixed = search(frame.iloc[SHUFFLE[:750]], frame.iloc[SHUFFLE[750:]])[0]
    assert [finding.doubt for finding in mixed.findings if fault in finding.message] == [True]


def test_copies_are_found_across_the_cuts_of_a_large_table():
    random, owner = np.random.default_rng(1), np.arange(12_000) // 2
    points = (random.normal(size=(6000, 8))[owner] + random.normal(0, 0.03, (12_000, 8))).astype(np.float32)
    clumps = find_neighbours(points, random).clump
    assert np.mean(clumps[::2] == clumps[1::2]) > 0.98
    assert len(set(clumps)) > 5800


@pytest.mark.parametrize("frame", [ENTITIES["a code"], LOGS["a date"], ENTITIES["three exports"]])
def test_labels_that_nothing_predicts_are_promised_no_more_than_chance(study, frame):
    small = "models=[knn,tree]", "remedies=[none]", "refits=1", "split.folds=3"
    assert study(frame, *small).verdict.expected.scores["f1_macro"] < 0.45
    assert study(frame, *small, "data.independent=true").verdict.expected.scores["f1_macro"] > 0.6
