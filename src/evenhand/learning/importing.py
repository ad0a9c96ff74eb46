"""Make the learner or sampler that a `_target_` names, or a fresh copy of the user's own object."""

from collections.abc import Iterable
from functools import cache, partial
from inspect import Parameter, isfunction, signature
from pkgutil import resolve_name
from typing import Any

from sklearn.base import clone

from evenhand.errors import UserError, suggest
from evenhand.learning import booster_names


def construct(target: Any, parameters: dict[str, Any], seed: int) -> Any:
    """`target` is an import path or an object. The result has one core, and the run's seed unless it has its own."""
    if isinstance(target, str):
        return _instantiate({"_target_": target, **parameters}, seed)
    return _adopt(target, {name: _instantiate(value, seed) for name, value in parameters.items()}, seed)


def _adopt(given: Any, parameters: dict[str, Any], seed: int) -> Any:
    fresh = clone(given, safe=False)
    if not hasattr(fresh, "get_params"):
        return _with_attributes(fresh, parameters, seed)
    held, implied = fresh.get_params(), dict[str, Any]()
    for name, value in held.items():
        owner, _, key = name.rpartition("__")
        if key == "random_state" and value is None:
            implied[name] = seed
        elif key == "n_jobs":
            implied[name] = 1
        elif key == "num_leaves" and _library(type(held.get(owner, fresh))) == "lightgbm":
            verbose = name.replace(key, "verbose")  # LightGBM talks unless it is told not to
            implied[verbose] = held.get(verbose, -1)
    if _library(type(fresh)) in booster_names.BOOSTERS:
        parameters = checked(type(fresh), parameters)
    return fresh.set_params(**implied | parameters)


def _with_attributes(plain: Any, parameters: dict[str, Any], seed: int) -> Any:
    """For an object that does not follow scikit-learn's conventions."""
    _check_keys(type(plain).__name__, parameters, list(getattr(plain, "__dict__", {})))
    implied = {"random_state": seed} if getattr(plain, "random_state", seed) is None else {}
    for name, value in (implied | parameters).items():
        setattr(plain, name, value)
    return plain


def _instantiate(value: Any, seed: int) -> Any:
    if isinstance(value, list):
        return [_instantiate(item, seed) for item in value]
    if not (isinstance(value, dict) and "_target_" in value):
        return value
    factory = resolve(value["_target_"])
    given = {name: _instantiate(item, seed) for name, item in value.items() if name not in ("_target_", "_partial_")}
    given = checked(factory, given)
    implied = {"random_state": seed} | ({"n_jobs": 1} if _library(factory) in booster_names.BOOSTERS else {})
    arguments = {name: item for name, item in implied.items() if name in parameter_names(factory)} | given
    return partial(factory, **arguments) if value.get("_partial_") else factory(**arguments)


def resolve(target: str) -> Any:
    try:
        return resolve_name(target)
    except (ImportError, AttributeError, ValueError) as error:
        raise UserError(f"Cannot import {target!r} ({error}). Correct _target_, or install its package.") from error


def checked(factory: Any, given: dict[str, Any]) -> dict[str, Any]:
    """The parameters, under the names by which they take effect."""
    if not given:
        return given
    library, accepted = _library(factory), parameter_names(factory)
    if library in booster_names.BOOSTERS:
        given = booster_names.in_effect(library, given, accepted)
        accepted = sorted({*accepted, *booster_names.further_names(library)})
    if not (isfunction(factory) and _takes_any_keyword(factory)):
        _check_keys(getattr(factory, "__name__", "It"), given, accepted)
    return given


def _check_keys(owner: str, keys: Iterable[str], accepted: list[str]) -> None:
    for key in keys:
        if key not in accepted:
            raise UserError(f"{owner} has no parameter {key!r}. {suggest(str(key), accepted, most=40)}")


def class_named(key: Any, classes: tuple[str, ...], parameter: str) -> str:
    """The class that a parameter means by `key`, which YAML or Python may have made a number."""
    for label in (str(key), str(key).removesuffix(".0")):
        if label in classes:
            return label
    raise UserError(f"{parameter} names the class {str(key)!r}, which the table lacks. {suggest(str(key), classes)}")


def _library(factory: Any) -> str:
    return str(factory.__module__).partition(".")[0]


def _takes_any_keyword(owner: Any) -> bool:
    return any(parameter.kind is Parameter.VAR_KEYWORD for parameter in signature(owner).parameters.values())


@cache
def parameter_names(factory: Any) -> list[str]:
    """The boosters take any keyword and ignore a misspelt one, so `**kwargs` is followed up the class tree."""
    names: set[str] = set()
    for owner in [owner for owner in getattr(factory, "__mro__", []) if "__init__" in vars(owner)][:-1] or [factory]:
        parameters = signature(owner).parameters.values()
        names |= {parameter.name for parameter in parameters if parameter.kind is not Parameter.VAR_KEYWORD}
        if not _takes_any_keyword(owner):
            break
    return sorted(names)
