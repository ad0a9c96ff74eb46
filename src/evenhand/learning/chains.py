"""From what a user wrote for a remedy to the samplers that are to run, in order."""

from inspect import isclass
from typing import Any

from imblearn.combine import SMOTEENN, SMOTETomek
from imblearn.over_sampling import SMOTE
from imblearn.under_sampling import EditedNearestNeighbours, TomekLinks
from sklearn.pipeline import Pipeline

from evenhand.errors import UserError
from evenhand.learning.importing import construct

CLEANERS = {"enn": EditedNearestNeighbours, "tomek": TomekLinks}
_COMBINED = {SMOTEENN: "enn", SMOTETomek: "tomek"}


def chain_of(target: Any, parameters: dict[str, Any], seed: int) -> list[Any]:
    """`target` is an import path, an object, what a YAML file holds, or a list of those."""
    if isinstance(target, list | tuple):
        if parameters or not target:
            raise UserError("A chain is a list of one sampler or more, each with its own parameters beside it.")
        return [sampler for step in target for sampler in chain_of(step, {}, seed)]
    if isinstance(target, dict):
        if "_target_" not in target:
            raise UserError("Each step of a chain needs a _target_, such as imblearn.over_sampling.SMOTE.")
        own = {key: value for key, value in target.items() if key != "_target_"}
        return chain_of(target["_target_"], own | parameters, seed)
    if isclass(target):
        raise UserError(f"{target.__name__} is a class. Give an object, as in {target.__name__}().")
    try:
        return _steps(construct(target, parameters, seed))
    except Exception as error:  # only its parameters are at hand yet, so the fault is in them
        raise UserError(str(error)) from error


def _steps(sampler: Any) -> list[Any]:
    """Composites are taken apart, so that each part sees categories in its own form and has its own guards."""
    if isinstance(sampler, Pipeline):
        return [part for _, step in sampler.steps if step not in (None, "passthrough") for part in _steps(step)]
    if cleaning := _COMBINED.get(type(sampler)):
        first = sampler.smote or SMOTE(sampling_strategy=sampler.sampling_strategy, random_state=sampler.random_state)
        return [first, getattr(sampler, cleaning) or CLEANERS[cleaning](sampling_strategy="all")]
    if not hasattr(sampler, "fit_resample"):
        raise UserError(
            f"{type(sampler).__name__} has no fit_resample. A remedy is made of samplers alone: the columns are "
            "already scaled and encoded, and any other step belongs in a model's Pipeline."
        )
    return [sampler]
