"""The champion as a scikit-learn classifier."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from evenhand.champion.predictor import Predictor
from evenhand.champion.reasons import reasons_for
from evenhand.champion.store import load_champion
from evenhand.guest import leaving_no_trace
from evenhand.reading.frames import as_frame, has_column_names
from evenhand.settings import FILE_KEYS
from evenhand.table.intake import NewRows

Section = Mapping[str, Any] | None


class EvenhandClassifier(ClassifierMixin, BaseEstimator):
    """Runs the whole comparison inside `fit`, and predicts with its champion from raw rows.

    The parameters are the settings of `evenhand.compare`; None leaves one to the preset. After `fit`, `leaderboard_`
    and `metrics_` hold the comparison's results. `predict` follows a rule tuned for `metric`, so it need not give the
    class that `predict_proba` finds likeliest.
    """

    def __init__(
        self,
        *,
        preset: str | None = None,
        models: Any = None,
        remedies: Any = None,
        metric: str | None = None,
        beta: float | None = None,
        costs: Any = None,
        require: Any = None,
        champion: str | None = None,
        refits: int | None = None,
        data: Section = None,
        split: Section = None,
        review: Section = None,
        text: Section = None,
        plan: Section = None,
        race: Section = None,
        tuning: Section = None,
        model: Section = None,
        remedy: Section = None,
        seed: int | None = None,
        jobs: int | None = None,
        engine: str | Section = None,
        cache_gb: float | None = None,
        progress: bool = False,
    ) -> None:
        self.preset = preset
        self.models = models
        self.remedies = remedies
        self.metric = metric
        self.beta = beta
        self.costs = costs
        self.require = require
        self.champion = champion
        self.refits = refits
        self.data = data
        self.split = split
        self.review = review
        self.text = text
        self.plan = plan
        self.race = race
        self.tuning = tuning
        self.model = model
        self.remedy = remedy
        self.seed = seed
        self.jobs = jobs
        self.engine = engine
        self.cache_gb = cache_gb
        self.progress = progress

    @classmethod
    def holding(cls, predictor: Predictor, settings: Mapping[str, Any]) -> Self:
        """Fitted already. A clone of it makes the same comparison on whatever rows it is given."""
        own = {name: settings[name] for name in cls().get_params() if name in settings}
        data = {key: value for key, value in (own.get("data") or {}).items() if key not in FILE_KEYS}
        own["data"] = data or None
        return cls(**own)._hold(predictor)

    def fit(self, X: Any, y: Any) -> Self:
        with leaving_no_trace():
            from evenhand.project.python_call import call_comparison  # a loaded champion needs none of that

        if not has_column_names(X):
            X, y = validate_data(self, X, y, dtype=None, ensure_all_finite=False, ensure_min_samples=2)
            check_classification_targets(y)
        elif np.ndim(y) != 1:
            y = column_or_1d(y, warn=True)
        settings = self.get_params(deep=False)
        progress = settings.pop("progress")
        call = call_comparison(X, y, settings, progress)
        self.leaderboard_, self.metrics_ = call.comparison.evaluation.leaderboard, call.comparison.verdict.metrics
        return self._hold(call.predictor)

    def predict(self, X: Any) -> np.ndarray:
        return self._decided(self._probabilities(X))

    def predict_proba(self, X: Any) -> np.ndarray:
        """A column for each of `classes_`."""
        return self._probabilities(X)[:, _sorting(self.predictor_.schema.labels)]

    def answers(self, X: Any) -> pd.DataFrame:
        """The columns that `evenhand predict` writes, `confidence` and `review` among them, with the index of `X`."""
        rows = self._named(X)
        answers = self.predictor_.predict(rows)
        label_of = dict(zip(self.predictor_.champion.classes, self.predictor_.schema.labels, strict=True))
        return answers.assign(prediction=answers["prediction"].map(label_of))

    def reasons(self, X: Any, count: int = 3) -> pd.DataFrame:
        """Each row's `prediction`, and why: `reason_1` is the column that speaks most for it."""
        rows = self._named(X)
        features = pd.concat((batch.features for batch in self.predictor_.read(NewRows.of(rows))), ignore_index=True)
        reasons = reasons_for(self.predictor_, features, count).set_axis(rows.index)
        reasons.insert(0, "prediction", self._decided(self.predictor_.champion.probabilities(features)))
        return reasons

    def _probabilities(self, table: Any) -> np.ndarray:
        rows = self._named(table)
        return self.predictor_.probabilities(rows)

    def _decided(self, probabilities: np.ndarray) -> np.ndarray:
        return self.predictor_.schema.labels[self.predictor_.champion.decide(probabilities)]

    def _named(self, rows: Any) -> pd.DataFrame:
        """A frame's columns are found by name, and an array's by position."""
        check_is_fitted(self)
        if has_column_names(rows):
            return as_frame(rows)
        checked = validate_data(self, rows, reset=False, dtype=None, ensure_all_finite=False)
        return pd.DataFrame(checked, columns=self.predictor_.schema.inputs)

    def _hold(self, predictor: Predictor) -> Self:
        labels, inputs = predictor.schema.labels, predictor.schema.inputs
        self.predictor_, self.classes_, self.n_features_in_ = predictor, labels[_sorting(labels)], len(inputs)
        if inputs != [str(position) for position in range(len(inputs))]:
            self.feature_names_in_ = np.array(inputs, dtype=object)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def load(folder: str | os.PathLike[str], trust: Collection[str] = ()) -> EvenhandClassifier:
    """A saved champion, such as `results/models/champion`. `trust` names your own classes in it, as `module.Class`."""
    with leaving_no_trace():
        predictor = load_champion(Path(folder).expanduser(), trust)
    return EvenhandClassifier.holding(predictor, predictor.settings)


def _sorting(labels: np.ndarray) -> np.ndarray:
    """scikit-learn's scorers take the columns of probabilities to be in sorted order."""
    return np.argsort(labels.astype(str) if labels.dtype == object else labels, kind="stable")
