import numpy as np
import pandas as pd
import pytest
import yaml
from imblearn.over_sampling import SMOTE
from imblearn.under_sampling import NearMiss, TomekLinks
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import roc_auc_score

from evenhand.learning.importing import construct
from evenhand.project.python_call import call_comparison
from evenhand.report.candidates import Candidate
from evenhand.report.paper.paragraph import departures, methods_paragraph
from evenhand.report.paper.references import SOURCE_OF, SOURCES
from evenhand.report.paper.resolved import write_settings
from evenhand.report.results import Results
from evenhand.report.tables import write_tables


class ADASYN:
    """A researcher's own, which only shares a name with the published one."""

    def __init__(self, step=2):
        self.step = step

    def fit_resample(self, X, y):
        return X[:: self.step], y[:: self.step]


@pytest.fixture(scope="module")
def comparison():
    random, labels = np.random.default_rng(0), np.repeat(["no", "a.b", "1"], [90, 24, 6])
    table = pd.DataFrame({"x": random.normal(labels == "no"), "z": random.normal(labels == "1"), "y": labels})
    models = {"lda": LinearDiscriminantAnalysis(), "tree": "tree", "ovo_hinge": "ovo_hinge"}
    remedies = {"none": "none", "near": NearMiss(version=2), "both": [SMOTE(), TomekLinks()], "mine": ADASYN()}
    settings = {"models": models, "remedies": remedies, "split": {"folds": 2, "repeats": 2}, "seed": 7}
    return call_comparison(table, "y", settings | {"jobs": 1, "cache_gb": 0, "refits": 1}, False).comparison


def test_the_scores_give_the_predictions_and_the_leaderboards_auc(comparison, tmp_path):
    write_tables(comparison.prepared.table, comparison.grid, comparison.evaluation, tmp_path)
    scores, predictions = (pd.read_parquet(tmp_path / f"{name}.parquet") for name in ("scores", "predictions"))
    place, columns = ["model", "remedy", "row", "repeat", "fold", "truth"], ["p_1", "p_a.b", "p_no"]
    assert list(scores) == place + columns and scores[place].equals(predictions[place])
    assert (scores[columns].idxmax(axis=1) == "p_" + predictions["predicted"]).all()
    own = scores.query("model == 'lda' and remedy == 'none'")
    board = comparison.evaluation.leaderboard.set_index(["model", "remedy"])
    auc = roc_auc_score(own["truth"], own[columns], multi_class="ovr")
    assert auc == pytest.approx(board.loc[("lda", "none"), "roc_auc_macro"], abs=0.01)


def test_the_settings_name_every_class_and_parameter_so_that_it_can_be_built_again(comparison, tmp_path):
    write_settings(comparison, tmp_path)
    written = yaml.safe_load((tmp_path / "settings.yaml").read_text(encoding="utf-8"))
    assert (written["seed"], written["split"]["repeats"], written["metric"]) == (7, 2, "f1_macro")
    inner = written["model"]["ovo_hinge"]["estimator"]
    assert (inner["_target_"], inner["loss"], inner["random_state"]) == ("sklearn.svm.LinearSVC", "hinge", 7)
    assert written["model"]["lda"]["solver"] == "svd"
    first, second = written["remedy"]["both"]["_samplers_"]
    assert construct(first.pop("_target_"), first, 0).get_params() == SMOTE(random_state=7).get_params()
    assert second["_target_"] == "imblearn.under_sampling.TomekLinks"
    assert (written["remedy"]["near"]["version"], written["remedy"]["mine"]["step"]) == (2, 2)


def test_the_paragraph_tells_what_ran_and_cites_only_that(comparison):
    methods = methods_paragraph(Results.of(comparison))
    assert "120 rows, 2 features and 3 classes of 6 to 90 rows" in methods.text
    assert "2 repeats of 2-fold cross-validation" in methods.text and "near (NearMiss; Mani" in methods.text
    assert "For both: Fewer than 5 neighbours" in methods.text
    cited = [reference.split()[0] for reference in methods.references]
    assert cited == ["Batista", "Breiman", "Chawla", "Fan", "Lemaître", "Mani", "Pedregosa", "Tomek"]
    assert set(SOURCE_OF.values()) <= set(SOURCES)


def test_a_note_is_laid_at_the_door_of_the_model_or_remedy_that_caused_it():
    notes = {"a+none": "Sampled.", "a+s": "Fewer. Sampled.", "a+t": "Fewer. Sampled."}
    notes |= {"b+none": "", "b+s": "Fewer. Approximate.", "b+t": "Fewer."}
    cells = [Candidate(name[0], name[2:], "", {}, note=note) for name, note in notes.items()]
    assert departures(cells) == ["For a: Sampled.", "For b + s: Approximate.", "For s and t: Fewer."]
