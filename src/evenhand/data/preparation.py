"""The user's file becomes one typed table."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from evenhand.data.findings import Finding
from evenhand.data.schema import Schema
from evenhand.data.table import Table
from evenhand.settings import DataSettings


@dataclass(frozen=True)
class Prepared:
    table: Table
    schema: Schema
    findings: list[Finding]
    columns: dict[str, str]


def prepare(settings: DataSettings) -> Prepared:
    raw = pd.read_csv(settings.path, keep_default_na=False, na_values=["", "?"])
    target = settings.target or raw.columns[-1]
    classes, labels = np.unique(raw[target].astype(str).to_numpy(str), return_inverse=True)
    kinds = {name: "number" if raw[name].dtype.kind in "if" else "category" for name in raw if name != target}
    schema = Schema(target=target, classes=classes.tolist(), kinds=kinds)
    rows = np.arange(len(raw))
    return Prepared(
        Table(schema.conform(raw), kinds, labels, schema.classes, rows, rows, None, None), schema, [], kinds
    )
