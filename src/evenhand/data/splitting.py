"""Test rows and folds."""

import numpy as np

from evenhand.data.table import Fold, Split, Table
from evenhand.settings import SplitSettings


def split_rows(table: Table, settings: SplitSettings, seed: int) -> Split:
    random = np.random.default_rng(seed)
    order = np.lexsort((random.random(len(table.labels)), table.labels))
    held = np.diff(np.floor(np.arange(len(order) + 1) * settings.test_size)) > 0
    train, folds = np.sort(order[~held]), []
    for repeat in range(settings.repeats):
        dealt = train[np.lexsort((random.random(len(train)), table.labels[train]))]
        for number in range(settings.folds):
            scored = np.sort(dealt[number :: settings.folds])
            folds.append(Fold(repeat, number, np.setdiff1d(train, scored), scored))
    return Split(train, np.sort(order[held]), folds)
