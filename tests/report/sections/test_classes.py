import csv

import numpy as np
import pytest
from sklearn.metrics import precision_recall_curve, precision_score, recall_score

from evenhand.report.sections import classes


def test_curves_lie_on_those_of_scikit_learn(awkward):
    expected = awkward.verdict.expected.predictions
    truth, probabilities, predicted = expected.truth, expected.probabilities, expected.predicted
    curves = classes.summarise(awkward)["curves"]
    assert len(curves) == 4
    for own in curves:
        at = awkward.labels.index(own["label"])
        positive, probability = truth == at, probabilities[:, at]
        precision, recall, _ = precision_recall_curve(positive, probability)
        _, *line, dot = own["precision_recall"]
        assert {(point["precision"], point["recall"]) for point in line} <= set(zip(precision, recall, strict=True))
        assert line[-1]["recall"] == 1
        assert dot["recall"] == pytest.approx(recall_score(positive, predicted == at))
        half = next(row for row in own["thresholds"] if row["threshold"] == 0.5)
        assert half["precision"] == pytest.approx(precision_score(positive, probability >= 0.5))
        assert sum(row["rows"] for row in own["reliability"]) == len(truth)


def test_a_threshold_names_the_rows_at_or_above_it():
    tally = classes.at_thresholds(np.array([0.1, 0.5, 0.5, 0.9]), np.array([0.5, 0.9]), np.array([0.5, 0.6]))
    assert tally.precision.tolist() == [2 / 3, 1]
    assert tally.recall.tolist() == [1, 0.5]


def test_mistakes_point_at_the_users_rows_once_each_despite_repeats(compare):
    results = compare({"a": 70, "b": 30}, "models=softmax", "remedies=none", "split.repeats=3", signal=0.5)
    with (results.paths.root / "table.csv").open(encoding="utf-8") as file:
        labels = [row["kind"] for row in csv.DictReader(file)]
    mistakes = classes.summarise(results)["mistakes"]
    assert len({mistake["row"] for mistake in mistakes}) == 10
    assert all(labels[mistake["row"]] == mistake["truth"] != mistake["predicted"] for mistake in mistakes)
    assert [mistake["sure"] for mistake in mistakes] == sorted((mistake["sure"] for mistake in mistakes), reverse=True)
