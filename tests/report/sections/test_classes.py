import csv

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import precision_recall_curve, precision_score, recall_score

from evenhand.report.sections import classes, curves


def test_curves_lie_on_those_of_scikit_learn(awkward):
    expected = awkward.verdict.expected.predictions
    truth, probabilities, predicted = expected.truth, expected.probabilities, expected.predicted
    views = curves.summarise(awkward).views
    assert len(views) == 4
    for own in views:
        at = awkward.labels.index(own["name"])
        positive, probability = truth == at, probabilities[:, at]
        precision, recall, _ = precision_recall_curve(positive, probability)
        _, *line, dot = pd.DataFrame(own["precision_recall"]["rows"]).itertuples()
        assert all(np.hypot(precision - point.precision, recall - point.recall).min() < 1e-5 for point in line)
        assert line[-1].recall == 1
        assert dot.recall == pytest.approx(recall_score(positive, predicted == at), abs=1e-5)
        half = pd.DataFrame(own["thresholds"]["rows"]).set_index("threshold").loc[0.5]
        assert half["precision"] == pytest.approx(precision_score(positive, probability >= 0.5), abs=1e-4)
        assert sum(own["reliability"]["rows"]["rows"]) == len(truth)


def test_a_threshold_names_the_rows_at_or_above_it_by_their_weights():
    ranking = curves.OneClass(np.array([0.1, 0.5, 0.5, 0.9]), np.array([0, 0, 1, 1]) > 0, np.array([2, 2, 1, 1]))
    tally = ranking.at(np.array([0.5, 0.6]))
    assert tally.precision.tolist() == [0.5, 1]
    assert tally.recall.tolist() == [1, 0.5]
    assert [ranking.naming(share) for share in (1 / 6, 4 / 6, 1)] == [0.9, 0.5, 0.1]


def test_mistakes_point_at_the_users_rows_once_each_despite_repeats(compare):
    results = compare({"a": 70, "b": 30}, "models=softmax", "remedies=none", "split.repeats=3", signal=0.5)
    with (results.paths.root / "table.csv").open(encoding="utf-8") as file:
        labels = [row["kind"] for row in csv.DictReader(file)]
    mistakes = classes.summarise(results).mistakes
    assert len({mistake.row for mistake in mistakes}) == 10
    assert all(labels[mistake.row] == mistake.truth != mistake.predicted for mistake in mistakes)
    assert [mistake.sure for mistake in mistakes] == sorted((mistake.sure for mistake in mistakes), reverse=True)
