"""A file to check, as one champion reads it. A ruined column is noted, where predicting would refuse it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from evenhand.champion.predictor import Predictor
from evenhand.errors import UserError
from evenhand.reading.names import match_names
from evenhand.scoring.grouped import Grouping
from evenhand.table.grouping import row_hashes
from evenhand.table.intake import NewRows


@dataclass(frozen=True)
class NewTable:
    predictor: Predictor
    features: pd.DataFrame
    labels: pd.Series  # missing where a row has none
    groups: pd.Series  # the same, for the columns that grouped the training rows
    faults: dict[str, str]  # why a column cannot be read, by its name

    def grouping(self) -> Grouping:
        """By the group columns, if the file has them. Otherwise only copies show, and groups are as in training."""
        profile, own = self.predictor.profile, np.arange(len(self.features))
        if self.groups.notna().any():
            return Grouping(np.where(self.groups.isna(), -1 - own, pd.factorize(self.groups)[0]))
        if profile is None:
            return Grouping(own)
        numbers = row_hashes(dict(self.features.items())) if profile.copies else own
        return Grouping(numbers, profile.group_size)


def read_new_table(predictor: Predictor, rows: NewRows) -> NewTable:
    intake, parts = predictor.intake(), []
    for batch in intake.read(rows):
        raw = batch.raw.reset_index(drop=True)
        labels, groups = predictor.schema.labels_of(raw), _groups_of(raw, predictor)
        parts.append((batch.features, *(pd.Series(own, raw.index, "str") for own in (labels, groups))))
    if not sum(len(part[0]) for part in parts):
        raise UserError("The file has no rows to check.")
    features, labels, groups = (pd.concat(own, ignore_index=True) for own in zip(*parts, strict=True))
    return NewTable(predictor, features, labels, groups, intake.ruined)


def _groups_of(raw: pd.DataFrame, predictor: Predictor) -> pd.Series | None:
    wanted = predictor.profile.group_columns if predictor.profile else ()
    names = [name for name in match_names(wanted, list(map(str, raw))).values() if name in raw]
    if not names or len(names) < len(wanted):
        return None
    first, *others = (raw[name].astype("str").str.strip().replace("", None) for name in names)
    return first.str.cat([own.fillna("") for own in others], sep="\t") if others else first
