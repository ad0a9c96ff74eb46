"""The quick way for one ordinary row gives what the general way gives."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from evenhand.champion.one_row import OneRow
from evenhand.champion.store import load_champion
from evenhand.table.intake import NewRows

SAVED = Path(__file__).with_name("saved_by_0_1_0")
ODD_CELLS = [None, "", " ", "NA", "-0", "1e3", "1,5", "007", True, 10**40, np.inf, "2024-02-30", "9999-12-31", " Red "]

pytestmark = pytest.mark.filterwarnings("ignore")


def outcome(probabilities):
    said = []
    try:
        return probabilities(said.append).round(9).tolist(), said
    except ValueError as refusal:
        return str(refusal)


def assert_both_ways_agree(predictor, row):
    def general(tell):
        (batch,) = predictor.read(NewRows.of(row), tell)
        return predictor.champion.probabilities(batch.features)

    assert outcome(lambda tell: predictor.probabilities(row, tell)) == outcome(general)


def test_ordinary_rows_of_any_types_take_the_quick_way(shared_study, orders):
    predictor, rows = shared_study.predictor, orders[:12]
    dated = rows.assign(day=pd.to_datetime(rows["day"]) + pd.Timedelta(hours=5))
    for typed in (rows, rows.astype("str"), rows.convert_dtypes(), rows.astype("category"), dated.iloc[:, ::-1]):
        for at in range(len(rows)):
            assert OneRow(predictor.schema, {}).read(typed.iloc[[at]])
            assert_both_ways_agree(predictor, typed.iloc[[at]])


def test_any_odd_cell_in_any_column(shared_study, orders):
    for name in shared_study.predictor.schema.kinds:
        for cell in [*ODD_CELLS, np.float32(0.1)]:
            assert_both_ways_agree(shared_study.predictor, orders[:1].assign(**{name: cell}))


def test_a_champion_with_topics_and_many_levels():
    predictor, rows = load_champion(SAVED / "vote"), pd.read_csv(SAVED / "rows.csv")
    for at in range(10):
        assert_both_ways_agree(predictor, rows.iloc[[at]])
