"""Learners see the classes as 0, 1, 2, ..., but users' parameters name them by their labels."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from evenhand.errors import UserError
from evenhand.learning.importing import class_named

BY_CLASS = ("class_weight", "sampling_strategy")
FOR_TWO_CLASSES = {"scale_pos_weight": (None, 1), "is_unbalance": (None, False)}  # with the values that do nothing


def settle_class_parameters(estimator: Any, classes: tuple[str, ...], seen: np.ndarray) -> None:
    """`seen` holds the numbers of the classes in the training rows."""
    parameters = estimator.get_params() if hasattr(estimator, "get_params") else {}
    for name, value in parameters.items():
        owner, _, key = name.rpartition("__")
        if key in BY_CLASS and isinstance(value, Mapping):
            if "OneVs" in type(parameters.get(owner.rpartition("__")[0], estimator)).__name__ and owner:
                raise UserError(f"{key} cannot name classes inside a model of two at a time. Use a remedy instead.")
            by_label = {class_named(label, classes, key): amount for label, amount in value.items()}
            own = {at: by_label[classes[number]] for at, number in enumerate(seen) if classes[number] in by_label}
            unnamed = dict.fromkeys(range(len(seen)), 1) if key == "class_weight" else {}
            estimator.set_params(**{name: unnamed | own})
        elif key in FOR_TWO_CLASSES and value not in FOR_TWO_CLASSES[key] and len(classes) > 2:
            raise UserError(f"{key} does nothing with more than two classes. Use the remedy class_weight instead.")
