"""From some of the table's rows to what learners are fitted on. Folds and the champion take the same road."""

import numpy as np

from evenhand.data.encoding import Encoder
from evenhand.data.table import Table
from evenhand.errors import UserError
from evenhand.learning.remedies import apply_remedy
from evenhand.learning.rows import Rows, Sample
from evenhand.settings import RemedySpec


def encode_rows(table: Table, positions: np.ndarray, costs: np.ndarray, seed: int) -> tuple[Encoder, Rows]:
    encoder, labels = Encoder(table.kinds, seed), table.labels[positions]
    matrix = encoder.fit_transform(table.features.iloc[positions], labels, table.groups[positions])
    return encoder, Rows(matrix, labels, encoder.layout, costs)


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
