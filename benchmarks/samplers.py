"""Evenhand's cells against plain imbalanced-learn pipelines, on the same folds: three learners and eight samplers.

`gap` is Evenhand's macro-F1 less the pipeline's, and `noise` is what another seed does to the pipeline's. So that only
the remedy is under test, the pipelines scale numbers as Evenhand does, and Evenhand's forest gets one-hot columns.
`standard_gap` is the gap to a pipeline with a StandardScaler instead.
"""

import warnings

import numpy as np
import pandas as pd
from harness import show, table_arguments, tables
from imblearn import combine, over_sampling, under_sampling
from imblearn.pipeline import make_pipeline
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler

from evenhand.project.python_call import call_comparison
from evenhand.table.encoding.quantities import Scale

LEARNERS = {
    "knn": lambda seed: KNeighborsClassifier(),
    "softmax": lambda seed: LogisticRegression(C=3.0, max_iter=200, tol=3e-4),
    "random_forest": lambda seed: RandomForestClassifier(60, random_state=seed),
}
SAMPLERS = {
    "smote": lambda seed: over_sampling.SMOTE(random_state=seed),
    "borderline_smote": lambda seed: over_sampling.BorderlineSMOTE(random_state=seed),
    "adasyn": lambda seed: over_sampling.ADASYN(random_state=seed),
    "svm_smote": lambda seed: over_sampling.SVMSMOTE(random_state=seed),
    "smote_tomek": lambda seed: combine.SMOTETomek(random_state=seed),
    "near_miss": lambda seed: under_sampling.NearMiss(),
    "edited_nearest_neighbours": lambda seed: under_sampling.EditedNearestNeighbours(),
    "random_under_sampler": lambda seed: under_sampling.RandomUnderSampler(random_state=seed),
}


class EvenhandScaler(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        self.scale_ = Scale.learn(np.asarray(X, dtype=float))
        return self

    def transform(self, X):
        return self.scale_.apply(np.asarray(X, dtype=float))


def pipeline(kinds: dict[str, str], sampler: str, learner: str, seed: int, scaler):
    numbers, categories = ([name for name in kinds if kinds[name] == kind] for kind in ("number", "category"))
    ordinal = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1, encoded_missing_value=-2)
    coded = make_column_transformer((scaler, numbers), (ordinal, categories))
    codes = list(range(len(numbers), len(numbers) + len(categories)))
    onehot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    wide = make_column_transformer(("passthrough", list(range(len(numbers)))), (onehot, codes))
    steps = [wide, SAMPLERS[sampler](seed)]
    if categories and sampler in ("smote", "smote_tomek"):
        first = over_sampling.SMOTENC(codes, random_state=seed) if numbers else over_sampling.SMOTEN(random_state=seed)
        steps = [first, wide, *[under_sampling.TomekLinks(sampling_strategy="all")] * (sampler == "smote_tomek")]
    return make_pipeline(coded, *steps, LEARNERS[learner](seed))


def plain_score(comparison, sampler: str, learner: str, seed: int, scaler) -> float:
    """NaN where the library refuses the table, as it does a class with fewer rows than neighbours."""
    table, folds, predicted = comparison.prepared.table, comparison.split.folds, []
    for fold in folds:
        model = pipeline(table.kinds, sampler, learner, seed, scaler)
        try:
            model.fit(table.features.iloc[fold.fit], table.labels[fold.fit])
        except (ValueError, RuntimeError):
            return np.nan
        predicted.append(model.predict(table.features.iloc[fold.scored]))
    truth = np.concatenate([table.labels[fold.scored] for fold in folds])
    return f1_score(truth, np.concatenate(predicted), average="macro")


def compare(path) -> pd.DataFrame:
    settings = {"models": list(LEARNERS), "remedies": list(SAMPLERS), "split": {"test_size": 0}, "jobs": 1}
    settings |= {"model": {"random_forest": {"_categories_": "onehot"}}, "champion": "knn+smote", "cache_gb": 0}
    comparison, cells = call_comparison(path, None, settings, progress=False).comparison, {}
    for cell in comparison.evaluation.leaderboard.itertuples():
        runs = ((0, EvenhandScaler()), (1, EvenhandScaler()), (0, make_pipeline(SimpleImputer(), StandardScaler())))
        same, reseeded, standard = (plain_score(comparison, cell.remedy, cell.model, *run) for run in runs)
        gaps = {"gap": cell.f1_macro - same, "noise": reseeded - same, "standard_gap": cell.f1_macro - standard}
        cells[cell.model, cell.remedy] = gaps | {"kept_a_class": float("whole class" in cell.note)}
    return pd.DataFrame(cells).T


def main() -> None:
    warnings.simplefilter("ignore")
    parser = table_arguments(__doc__)
    parser.add_argument("--cells", metavar="FILE", help="write every cell's figures to this CSV file")
    arguments = parser.parse_args()
    cells = pd.concat({name: compare(path) for name, path in tables(arguments).items()})
    cells.index.names = ["table", "learner", "sampler"]
    if arguments.cells:
        cells.to_csv(arguments.cells)
    kept = cells.pop("kept_a_class") == 1
    print(f"The library scored {cells.gap.count()} of {len(cells)} cells.")
    print(f"In {kept.sum()}, Evenhand kept a class that it removes, for a mean gap of {cells.gap[kept].mean():+.4f}.")
    cells = cells[~kept]
    print(f"The mean gap of the others is {cells.gap.mean():+.4f}.\n")
    for key in cells.index.names:
        print(f"Sizes of the differences, by {key}:")
        show(cells.abs().groupby(key).agg(["mean", "max"]))


if __name__ == "__main__":
    main()
