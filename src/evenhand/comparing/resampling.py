"""From some of the table's rows to what learners are fitted on. Folds and the champion take the same road."""

from dataclasses import dataclass

import numpy as np

from evenhand.errors import UserError
from evenhand.learning.crossfit import FoldData
from evenhand.learning.remedies import apply_remedy
from evenhand.learning.rows import Rows, Sample
from evenhand.scoring.costs import cost_matrix
from evenhand.settings import RemedySpec, ResampleStage
from evenhand.table.encoding import Encoder
from evenhand.table.table import Split, Table


@dataclass(frozen=True)
class Resampled:
    folds: list[FoldData]
    columns: list[str]  # of the first fold, as encoded
    failures: dict[str, str]  # the cause, by remedy
    has_costs: bool


def resample_folds(table: Table, split: Split, settings: ResampleStage) -> Resampled:
    """Encode each fold from its training rows, and apply each remedy to them, once for all models."""
    costs = cost_matrix(settings.costs, table.classes)
    folds, columns, failures = [], list[str](), dict[str, str]()
    for fold in split.folds:
        encoder, rows = encode_rows(table, fold.fit, costs, settings.seed)
        samples, failed = resample_rows(rows, settings.remedy, settings.seed)
        scored = encoder.transform(table.features.iloc[fold.scored])
        folds.append(FoldData(rows, samples, scored, table.labels[fold.scored]))
        columns = columns or encoder.names
        failures |= failed
    return Resampled(folds, columns, failures, bool(settings.costs))


def encode_rows(table: Table, positions: np.ndarray, costs: np.ndarray, seed: int) -> tuple[Encoder, Rows]:
    encoder, labels = Encoder(table.kinds, seed), table.labels[positions]
    matrix = encoder.fit_transform(table.features.iloc[positions], labels, table.groups[positions])
    return encoder, Rows(matrix, labels, encoder.layout, costs, tuple(table.classes))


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
