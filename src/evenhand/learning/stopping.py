"""Boosting for as many rounds as the table can use."""

from typing import Any

import numpy as np

from evenhand.errors import UserError

FEWEST_OF_A_CLASS = 50  # a smaller class has no rows to spare


def held_back(spare: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The spare rows of the classes that can do without them."""
    return spare & (np.bincount(labels, ~spare) >= FEWEST_OF_A_CLASS)[labels]


def boost_until_no_gain(
    booster: Any, matrix: np.ndarray, labels: np.ndarray, weights: np.ndarray, held: np.ndarray, patience: int
) -> str:
    """Stops once the loss on the `held` rows has not fallen for `patience` rounds. Returns a note."""
    training = matrix[~held], labels[~held]
    watched = {"sample_weight": weights[~held], "eval_set": [(matrix[held], labels[held])]}
    library = type(booster).__module__.partition(".")[0]
    if library == "xgboost":
        booster.set_params(early_stopping_rounds=patience)
        booster.fit(*training, **watched, sample_weight_eval_set=[weights[held]], verbose=False)
    elif library == "lightgbm":
        from lightgbm import early_stopping

        stop = early_stopping(patience, verbose=False)
        booster.fit(*training, **watched, eval_sample_weight=[weights[held]], callbacks=[stop])
    else:
        raise UserError(f"_patience_ is for XGBoost and LightGBM, not {type(booster).__name__}. Leave it out.")
    return "Boosted until some training rows, held back, showed no more gain."
