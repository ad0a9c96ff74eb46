"""Encode each fold from its training rows, and apply each remedy to them, once for all models."""

import numpy as np

from evenhand.learning.crossfit import FoldData
from evenhand.learning.preparation import encode_rows, resample_rows
from evenhand.runtime.paths import Paths
from evenhand.runtime.stage_files.folds import write_fold, write_index
from evenhand.runtime.stage_files.tables import read_split, read_table
from evenhand.scoring.costs import cost_matrix
from evenhand.settings import Execution, ResampleStage


def run(settings: ResampleStage, paths: Paths, execution: Execution) -> None:
    table, split = read_table(paths), read_split(paths)
    costs = cost_matrix(settings.costs, table.classes)
    entries, problems = [], dict[str, str]()
    for number, fold in enumerate(split.folds):
        encoder, rows = encode_rows(table, fold.fit, costs, settings.seed)
        samples, failures = resample_rows(rows, settings.remedy, settings.seed)
        scored = encoder.transform(table.features.iloc[fold.scored])
        data = FoldData(rows, samples, scored, np.array(table.labels[fold.scored]))
        entries.append(write_fold(data, number, paths) | ({"columns": encoder.names} if number == 0 else {}))
        problems |= failures
    index = {"classes": table.classes, "costs": costs, "has_costs": bool(settings.costs), "failures": problems}
    write_index(index | {"folds": entries}, paths)
