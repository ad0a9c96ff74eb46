"""Typed columns to one float32 matrix, learned from a fold's training rows alone."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

MOST_LEVELS = 48  # a category's commonest levels get a code each; the others share one
TEXT_COMPONENTS = 32
STRAIGHT_SPREADS = 3  # a number's scale is nearly linear this far from its median, and logarithmic beyond
STATISTICS_ROWS = 50_000  # medians and spreads settle long before this


@dataclass(frozen=True)
class Layout:
    """The matrix holds measurements, then numbers that stand for discrete things, then category codes."""

    measurements: int  # only these leading columns may be interpolated
    levels: list[int]  # for each trailing column of codes

    def onehot(self, matrix: np.ndarray) -> np.ndarray:
        """The matrix with each column of codes spread over a column a level."""
        if not self.levels:
            return matrix
        numbers = matrix.shape[1] - len(self.levels)
        wide = np.zeros((len(matrix), numbers + sum(self.levels)), dtype=np.float32)
        wide[:, :numbers] = matrix[:, :numbers]
        starts = numbers + np.cumsum([0, *self.levels[:-1]])
        np.put_along_axis(wide, matrix[:, numbers:].astype(np.intp) + starts, 1.0, axis=1)
        return wide


@dataclass(frozen=True)
class Scale:
    """Centres a number and draws in its tails, so that outliers do not rule linear models and distances."""

    median: float
    spread: float
    mean: float = 0.0
    deviation: float = 1.0

    @classmethod
    def learn(cls, values: np.ndarray) -> "Scale":
        finite = values[np.isfinite(values)]
        finite = finite[:: 1 + len(finite) // STATISTICS_ROWS]
        if not len(finite):
            return cls(0.0, 1.0)
        low, median, high = (float(value) for value in np.quantile(finite, [0.1, 0.5, 0.9]))
        spread = STRAIGHT_SPREADS * ((high - low) / 2 or float(np.abs(finite - median).mean()) or 1.0)
        squashed = cls(median, spread).apply(finite)
        return cls(median, spread, float(squashed.mean()), float(squashed.std()) or 1.0)

    def apply(self, values: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            centred = np.nan_to_num(np.clip((values - self.median) / self.spread, -1e12, 1e12), copy=False)
        return (np.arcsinh(centred) - self.mean) / self.deviation


@dataclass(frozen=True)
class Codes:
    """A code for each common level, ordered so that levels with like classes are neighbours, as trees need."""

    levels: list[str]
    codes: np.ndarray  # one more than `levels`: the last serves rare and unseen levels

    @classmethod
    def learn(cls, values: pd.Series, labels: np.ndarray) -> "Codes":
        found, names = pd.factorize(values, sort=True)
        common = np.argsort(-np.bincount(found), kind="stable")[:MOST_LEVELS]
        slots = np.full(len(names), len(common))
        slots[common] = np.arange(len(common))
        counts = np.zeros((slots.max() + 1, labels.max() + 1))
        np.add.at(counts, (slots[found], labels), 1)
        codes = np.argsort(np.argsort(_main_contrast(counts), kind="stable"))
        if len(names) <= MOST_LEVELS:
            codes = np.append(codes, codes[0])
        return cls(names[common].tolist(), codes)

    def apply(self, values: pd.Series) -> np.ndarray:
        return self.codes[pd.Index(self.levels, dtype="str").get_indexer(values)]


def _main_contrast(counts: np.ndarray) -> np.ndarray:
    """Each level's place on the axis along which the levels' class shares differ most."""
    shares = counts.sum(axis=0) / counts.sum()
    sizes = counts.sum(axis=1, keepdims=True)
    profiles = ((counts + 5 * shares) / (sizes + 5) - shares) / np.sqrt(np.maximum(shares, 1e-9))
    axis = np.linalg.svd(profiles * np.sqrt(sizes), full_matrices=False)[2][0]
    return np.round(profiles @ axis * np.sign(axis[np.abs(axis).round(9).argmax()]), 9)


def _levels(values: pd.Series) -> pd.Series:
    return values.astype("str").fillna("")  # a missing category is a level of its own


def _quantities(values: pd.Series, kind: str) -> dict[str, np.ndarray]:
    if kind == "number":
        return {"": values.to_numpy(dtype=float, na_value=np.nan)}
    parts = {
        "": (values - pd.Timestamp(0)) / pd.Timedelta(days=1),
        " (month)": values.dt.month,
        " (weekday)": values.dt.day_of_week,
        " (hour)": values.dt.hour,
    }
    return {suffix: part.to_numpy(dtype=float, na_value=np.nan) for suffix, part in parts.items()}


class Encoder:
    """Call `fit_transform` on the training rows, then `transform` on any others."""

    def __init__(self, kinds: dict[str, str], seed: int) -> None:
        self.kinds = kinds
        self.seed = seed
        self.scales: dict[str, list[Scale]] = {}
        self.topics: dict[str, Any] = {}
        self.with_gaps: list[str] = []
        self.class_shares: dict[str, Any] = {}
        self.codes: dict[str, Codes] = {}
        self.names: list[str] = []  # of the one-hot form's columns, in the user's words

    @property
    def layout(self) -> Layout:
        quantities = sum(len(scales) for scales in self.scales.values())
        topics = sum(model[-1].n_components for model in self.topics.values())
        return Layout(quantities + topics, [int(codes.codes.max()) + 1 for codes in self.codes.values()])

    def fit_transform(self, features: pd.DataFrame, labels: np.ndarray, groups: np.ndarray) -> np.ndarray:
        cross_fitted = {}
        for name, kind in self.kinds.items():
            values = features[name]
            if kind == "category":
                levels = _levels(values)
                self.codes[name] = Codes.learn(levels, labels)
                if levels.nunique() > MOST_LEVELS and labels.min() < labels.max():
                    self.class_shares[name], cross_fitted[name] = _learn_class_shares(levels, labels, groups)
            elif kind == "text":
                if topics := _learn_topics(_levels(values), self.seed):
                    self.topics[name] = topics
            else:
                self.scales[name] = [Scale.learn(part) for part in _quantities(values, kind).values()]
                self.with_gaps += [name] if values.isna().any() else []
        columns = self._columns(features, cross_fitted)
        self.names = [name for name, _ in columns[: len(columns) - len(self.codes)]]
        for name, codes in self.codes.items():
            level_of = dict(zip(codes.codes.tolist(), codes.levels, strict=False))
            levels = [level_of.get(code, "(other)") or "(missing)" for code in range(codes.codes.max() + 1)]
            self.names += [f"{name} = {level}" for level in levels]
        return _stack(columns, len(features))

    def transform(self, features: pd.DataFrame) -> np.ndarray:
        return _stack(self._columns(features, {}), len(features))

    def _columns(self, features: pd.DataFrame, cross_fitted: dict[str, np.ndarray]) -> list[tuple[str, np.ndarray]]:
        columns = []
        for name, scales in self.scales.items():
            parts = zip(_quantities(features[name], self.kinds[name]).items(), scales, strict=True)
            columns += [(name + suffix, scale.apply(part).astype(np.float32)) for (suffix, part), scale in parts]
        for name, model in self.topics.items():
            # Rows of TF-IDF have length one; this gives a text about the say of a few numbers.
            topics = 4 * model.transform(_levels(features[name]))
            columns += [(f"{name} (topic {number})", topic) for number, topic in enumerate(topics.T, 1)]
        columns += [(f"{name} (missing)", features[name].isna().to_numpy()) for name in self.with_gaps]
        for name, model in self.class_shares.items():
            shares = cross_fitted[name] if name in cross_fitted else model.transform(_as_column(features[name]))
            scaled = (shares - model.target_mean_) / np.sqrt(model.target_mean_ * (1 - model.target_mean_))
            columns += [(f"{name} (class share {number})", share) for number, share in enumerate(scaled.T, 1)]
        return columns + [(name, codes.apply(_levels(features[name]))) for name, codes in self.codes.items()]


def _stack(columns: list[tuple[str, np.ndarray]], rows: int) -> np.ndarray:
    by_column = np.array([values for _, values in columns] or [np.zeros(rows)], dtype=np.float32)
    return np.ascontiguousarray(by_column.T)


def _as_column(values: pd.Series) -> np.ndarray:
    return _levels(values).to_numpy(dtype=object).reshape(-1, 1)


def _learn_class_shares(levels: pd.Series, labels: np.ndarray, groups: np.ndarray) -> tuple[Any, np.ndarray]:
    """Target encoding. A training row's value comes from other groups' rows, or learners would trust it blindly."""
    from sklearn.model_selection import GroupKFold
    from sklearn.preprocessing import TargetEncoder

    column, distinct = _as_column(levels), len(np.unique(groups))
    units = groups if distinct > 1 else np.arange(len(groups))
    parts = list(GroupKFold(min(5, max(distinct, 2))).split(column, groups=units))
    model = TargetEncoder(smooth=10.0, target_type="multiclass" if len(np.unique(labels)) > 2 else "binary", cv=parts)
    cross_fitted = model.fit_transform(column, labels)
    return model.set_params(cv=5), cross_fitted  # the row numbers need not be saved with a champion


def _learn_topics(texts: pd.Series, seed: int) -> Any | None:
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline

    sample = texts.iloc[:: 1 + len(texts) // STATISTICS_ROWS]
    if not (sample.str.len() > 0).any():
        return None
    # Pieces of words need no knowledge of the language, and survive misspelling.
    counter = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), max_features=5000, sublinear_tf=True)
    counts = counter.fit_transform(sample)
    if min(counts.shape) < 2:
        return None
    reducer = TruncatedSVD(min(TEXT_COMPONENTS, min(counts.shape) - 1), random_state=seed).fit(counts)
    return make_pipeline(counter, reducer)
