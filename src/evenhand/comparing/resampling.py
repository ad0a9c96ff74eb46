"""From some of the table's rows to what learners are fitted on. Folds and the champion take the same road."""

from collections import ChainMap
from dataclasses import dataclass, replace

import numpy as np

from evenhand.errors import UserError
from evenhand.execution.engines import in_parallel
from evenhand.learning.crossfit import FoldData
from evenhand.learning.remedies import apply_remedy
from evenhand.learning.rows import Rows, Sample
from evenhand.scoring.costs import cost_matrix
from evenhand.settings import Execution, RemedySpec
from evenhand.stage_settings import ResampleStage
from evenhand.table.encoding import Encoder
from evenhand.table.table import Fold, Split, Table

ALONE = Execution(jobs=1)
SPARE_SHARE, MOST_SPARE_ROWS = 0.1, 4000


@dataclass(frozen=True)
class Resampled:
    folds: list[FoldData]
    failures: dict[str, str]  # the cause, by remedy
    has_costs: bool

    @property
    def sizes(self) -> dict[str, int]:
        """By remedy: the most different rows in any fold's sample."""
        sizes = [(name, np.count_nonzero(own.copies)) for fold in self.folds for name, own in fold.samples.items()]
        return {name: int(size) for name, size in sorted(sizes)}


def resample_folds(table: Table, split: Split, settings: ResampleStage, execution: Execution) -> Resampled:
    """Encode each fold from its training rows, and apply each remedy to them, once for all models."""
    # Embeddings are remembered within a process, so there the folds are quicker one after another.
    folds, failures = zip(
        *in_parallel(_resample_fold, (table, settings), split.folds, ALONE if settings.text.embedding else execution),
        strict=True,
    )
    return Resampled(list(folds), dict(ChainMap(*failures)), bool(settings.costs))


def _resample_fold(shared: tuple[Table, ResampleStage], fold: Fold) -> tuple[FoldData, dict[str, str]]:
    table, settings = shared
    encoder, rows = encode_rows(table, fold.fit, settings)
    samples, failures = resample_rows(rows, settings.remedy, settings.seed)
    scored = encoder.transform(table.features.iloc[fold.scored])
    scored = scored if settings.keeps_features else replace(scored, features=None)
    return FoldData(rows, samples, scored, table.labels[fold.scored]), failures


def encode_rows(table: Table, positions: np.ndarray, settings: ResampleStage) -> tuple[Encoder, Rows]:
    features, labels = table.features.iloc[positions], table.labels[positions]
    encoder, encoded = Encoder.learn(features, table.kinds, labels, table.groups[positions], settings.text.embedding)
    costs, spare = cost_matrix(settings.costs, table.classes), _spare_rows(table, positions, settings.seed)
    kept = features if settings.keeps_features else None  # the copy is worth its memory only to a model that reads it
    rows = Rows(encoded.matrix, labels, encoder.layout, costs, tuple(table.classes), encoded.sparse, kept, spare)
    return encoder, rows


def _spare_rows(table: Table, positions: np.ndarray, seed: int) -> np.ndarray:
    """Set apart as the scored rows are: whole groups, and the latest where there is a time."""
    group = np.unique(table.groups[positions], return_inverse=True)[1]
    sizes = np.bincount(group)
    if table.times is None:
        order = np.random.default_rng(seed).permutation(len(sizes))
    else:
        order = np.argsort(-np.bincount(group, table.times[positions]) / sizes, kind="stable")
    wanted = min(SPARE_SHARE * len(positions), MOST_SPARE_ROWS)
    return np.isin(group, order[: min(1 + np.searchsorted(np.cumsum(sizes[order]), wanted), len(sizes) - 1)])


def resample_rows(rows: Rows, remedies: dict[str, RemedySpec], seed: int) -> tuple[dict[str, Sample], dict[str, str]]:
    """Each remedy's sample, and the cause for each that failed."""
    samples, failures = {}, {}
    for name, spec in remedies.items():
        try:
            samples[name] = apply_remedy(spec, rows, seed)
        except UserError as error:
            raise UserError(f"Remedy {name!r}: {error}") from error
        except Exception as error:  # its cells are listed as failed, with this cause; the others go on
            failures[name] = f"{type(error).__name__}: {error}"
    return samples, failures
