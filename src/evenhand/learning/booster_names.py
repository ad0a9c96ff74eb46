"""The boosters know a parameter by several names, and ignore some without a word. Here each counts or is refused."""

import re
from functools import cache
from typing import Any

import numpy as np

from evenhand.errors import UserError

# Each text lists the names of one parameter, with the library's own first. Those for files and networks are left out.
SYNONYMS = {
    "lightgbm": (
        "bagging_fraction subsample bagging sub_row",
        "bagging_freq subsample_freq",
        "bagging_seed bagging_fraction_seed",
        "bin_construct_sample_cnt subsample_for_bin",
        "boosting boosting_type boost",
        "categorical_feature categorical_features categorical_column cat_feature cat_column",
        "data_random_seed data_seed",
        "device_type device",
        "drop_rate rate_drop",
        "early_stopping_round early_stopping_rounds early_stopping n_iter_no_change",
        "enable_bundle is_enable_bundle bundle",
        "extra_trees extra_tree",
        "feature_contri feature_contrib feature_penalty fc fp",
        "feature_fraction colsample_bytree sub_feature",
        "feature_fraction_bynode colsample_bynode sub_feature_bynode",
        "is_enable_sparse enable_sparse is_sparse sparse",
        "is_unbalance unbalance unbalanced_sets",
        "lambda_l1 reg_alpha l1_regularization",
        "lambda_l2 reg_lambda lambda l2_regularization",
        "learning_rate eta shrinkage_rate",
        "linear_tree linear_trees",
        "max_bin max_bins",
        "max_delta_step max_leaf_output max_tree_output",
        "metric metrics metric_types",
        "min_data_in_leaf min_child_samples min_samples_leaf min_data min_data_per_leaf",
        "min_gain_to_split min_split_gain",
        "min_sum_hessian_in_leaf min_child_weight min_hessian min_sum_hessian min_sum_hessian_per_leaf",
        "monotone_constraints monotone_constraint monotonic_cst mc",
        "monotone_constraints_method monotone_constraining_method mc_method",
        "monotone_penalty monotone_splits_penalty mc_penalty ms_penalty",
        "neg_bagging_fraction neg_bagging neg_sub_row neg_subsample",
        "num_class num_classes",
        "num_iterations n_estimators num_iteration num_boost_round num_round num_rounds nrounds num_tree num_trees "
        "n_iter max_iter",
        "num_leaves max_leaves max_leaf_nodes max_leaf num_leaf",
        "num_threads n_jobs num_thread nthread nthreads",
        "objective objective_type application app loss",
        "pos_bagging_fraction pos_bagging pos_sub_row pos_subsample",
        "seed random_state random_seed",
        "verbosity verbose",
    ),
    "xgboost": (
        "gamma min_split_loss",
        "learning_rate eta",
        "max_leaves num_leaves",
        "n_estimators num_boost_round num_round",
        "n_jobs nthread",
        "random_state seed",
        "reg_alpha alpha",
        "reg_lambda lambda",
    ),
}
BOOSTERS = tuple(SYNONYMS)
_BAGGING = ("subsample", "pos_bagging_fraction", "neg_bagging_fraction")
_MODES = {  # LightGBM reads these only in one of its ways of boosting
    "dart": ("drop_rate", "max_drop", "skip_drop", "uniform_drop", "xgboost_dart_mode", "drop_seed"),
    "goss": ("top_rate", "other_rate"),
}


def in_effect(library: str, given: dict[str, Any], declared: list[str]) -> dict[str, Any]:
    """Each parameter under one name: that which the classifier declares, if it declares one."""
    settled = dict(given)
    for names in map(str.split, SYNONYMS[library]):
        right = next((name for name in names if name in declared), names[0])
        used = [name for name in names if name in given]
        # LightGBM's own name has always overruled the others. Any other name would lose to the declared one.
        if len(used) > 1 and (used[0] != names[0] or used[0] == right):
            other = next(name for name in used if name != right)
            raise UserError(f"{other} is another name for {right}, which is already set. Set {right} in its place.")
        if used:
            settled = {name: value for name, value in settled.items() if name not in used} | {right: given[used[0]]}
    return _switched_on(settled) if library == "lightgbm" else settled


def _switched_on(given: dict[str, Any]) -> dict[str, Any]:
    for mode, names in _MODES.items():
        used = [name for name in names if name in given]
        if used and mode not in (given.get("boosting_type"), given.get("data_sample_strategy")):
            raise UserError(f"{used[0]} has no effect unless boosting_type is {mode}. Set that too, or leave it out.")
    shares = [name for name in _BAGGING if given.get(name, 1) != 1]
    if shares and given.get("subsample_freq") == 0:
        raise UserError(f"{shares[0]} has no effect while subsample_freq is 0. Set subsample_freq=1.")
    return {"subsample_freq": 1} | given if shares else given


@cache
def further_names(library: str) -> list[str]:
    """The parameters that the classifier takes without declaring them. A LightGBM model's text lists them all."""
    if library != "lightgbm":
        return []
    import lightgbm

    model = lightgbm.train({"verbosity": -1, "num_threads": 1}, lightgbm.Dataset(np.eye(2), [0, 1]), 1)
    return re.findall(r"^\[(\w+): ", model.model_to_string(), re.MULTILINE)
