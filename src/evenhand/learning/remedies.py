"""Apply a remedy: samplers, or a function such as those here, which weigh, repeat or leave out real rows."""

from dataclasses import replace
from inspect import isclass, signature
from typing import Any

import numpy as np

from evenhand.errors import UserError
from evenhand.learning.importing import checked, resolve
from evenhand.learning.rows import Rows, Sample, first_of_each_class, spread_copies
from evenhand.learning.synthesis import smote, smote_chain
from evenhand.settings import RemedySpec


def apply_remedy(spec: RemedySpec, rows: Rows, seed: int) -> Sample:
    if samplers := samplers_of(spec, seed):
        from evenhand.learning.sampling import resample

        return resample(rows, samplers, seed, spec.max_rows, spec.parameters.get("distinct_per_row"))
    function = _named(spec)
    sample = function(rows, seed, **checked(function, spec.parameters))
    if not isinstance(sample, Sample):
        raise UserError("A function of (rows, seed) must return a Sample. For a sampler, name the arguments X and y.")
    return sample


def samplers_of(spec: RemedySpec, seed: int) -> list[Any]:
    """In the order in which they run. A function of `(rows, seed)` has none, and needs no imbalanced-learn."""
    named = _named(spec)
    if named is smote:
        return smote_chain(seed, **{key: value for key, value in spec.parameters.items() if key != "distinct_per_row"})
    is_function = callable(named) and not isclass(named) and not hasattr(named, "fit_resample")
    if is_function and [name.lower() for name in signature(named).parameters][:2] != ["x", "y"]:
        return []
    from evenhand.learning.chains import chain_of

    if is_function:
        return chain_of("imblearn.FunctionSampler", {"func": named, "kw_args": checked(named, spec.parameters)}, seed)
    return chain_of(spec.target if isclass(named) else named, spec.parameters, seed)


def _named(spec: RemedySpec) -> Any:
    return resolve(spec.target) if isinstance(spec.target, str) else spec.target


def unchanged(rows: Rows, seed: int) -> Sample:
    return Sample.of(rows)


def class_weight(rows: Rows, seed: int, power: float = 1.0) -> Sample:
    """Weights inverse to class size, raised to `power`: 1 balances fully, 0.5 goes halfway."""
    return _weighted(rows, np.maximum(rows.counts, 1.0) ** -power)


def cost_weight(rows: Rows, seed: int) -> Sample:
    """Weights in proportion to the mean cost of misjudging a row of each class."""
    cost_of_mistakes = rows.costs.sum(axis=1) - np.diag(rows.costs)
    return _weighted(rows, np.maximum(cost_of_mistakes, 1e-6))


def _weighted(rows: Rows, weights: np.ndarray) -> Sample:
    # A mean weight of one leaves each learner's regularisation as strong as it was.
    return replace(Sample.of(rows), class_weights=weights / weights[rows.labels].mean())


def oversample(rows: Rows, seed: int) -> Sample:
    random, counts, sample = np.random.default_rng(seed), rows.counts, Sample.of(rows)
    for label in np.flatnonzero(counts):
        sample.copies[rows.labels == label] = spread_copies(counts[label], counts.max(), random)
    return sample


def undersample(rows: Rows, seed: int, min_rows: int = 1) -> Sample:
    """Cut each class to the size of the smallest, but not below `min_rows`."""
    smallest = int(rows.counts[rows.counts > 0].min())
    copies = np.zeros(len(rows.labels), dtype=np.int32)
    copies[first_of_each_class(rows.labels, max(smallest, min_rows), seed)] = 1
    notes = (f"Classes were cut to {min_rows} rows, as the smallest has fewer.",) if smallest < min_rows else ()
    return replace(Sample.of(rows), copies=copies, notes=notes)
