"""A file to check, as one champion reads it. A ruined column is noted, where predicting would refuse it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from evenhand.champion.predictor import Predictor
from evenhand.reading.names import match_names
from evenhand.scoring.grouped import Grouping
from evenhand.table.grouping import own_groups, row_hashes, row_patterns
from evenhand.table.intake import NewRows


@dataclass(frozen=True)
class NewTable:
    predictor: Predictor
    features: pd.DataFrame
    labels: pd.Series  # missing where a row has none
    groups: np.ndarray | None  # a number for each row, where the file shows its groups
    faults: dict[str, str]  # why a column cannot be read, by its name

    def grouping(self) -> Grouping:
        """By the group columns, if the file has them. Otherwise only copies show, and groups are as in training."""
        profile, own = self.predictor.profile, np.arange(len(self.features))
        if self.groups is not None:
            return Grouping(self.groups)
        if profile is None:
            return Grouping(own)
        numbers = row_hashes(dict(self.features.items())) if profile.copies else own
        return Grouping(numbers, profile.group_size)


def read_new_table(predictor: Predictor, rows: NewRows) -> NewTable:
    intake, parts = predictor.intake(), []
    wanted = predictor.profile.group_columns if predictor.profile else ()
    for batch in intake.read(rows):
        raw = batch.raw.rename(columns=str).reset_index(drop=True)
        labels = pd.Series(predictor.schema.labels_of(raw), raw.index, "str")
        parts.append((batch.features, labels, raw[list(match_names(wanted, list(raw)).values())]))
    features, labels, keys = (pd.concat(own, ignore_index=True) for own in zip(*parts, strict=True))
    groups = _groups(keys, predictor) if wanted and keys.shape[1] == len(wanted) else None
    return NewTable(predictor, features, labels, groups, intake.ruined)


def _groups(keys: pd.DataFrame, predictor: Predictor) -> np.ndarray | None:
    blank = (keys.isna() | (keys == "")).all(axis="columns")
    numbers = own_groups(np.where(blank, -1, row_patterns(dict(keys.items()))))
    # A column that was found, not named, may tell the group by a part of each value only, as in `mouse3_visit1`.
    trusted = predictor.settings.get("data", {}).get("group") or numbers.max() + 1 < len(numbers)
    return numbers if trusted and not blank.all() else None
