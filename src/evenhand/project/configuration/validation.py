"""Turns composed settings into typed ones, or says what is wrong with them."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError

from evenhand.errors import UserError, suggest
from evenhand.project.configuration.keys import (
    DEFAULTS,
    GROUPS,
    LEARNER_GROUPS,
    LIST_KEYS,
    REMOVE,
    Written,
    is_hydras,
    is_learners,
    is_removed,
)
from evenhand.project.configuration.overrides import as_text
from evenhand.project.configuration.params import is_chain
from evenhand.project.location import Project
from evenhand.settings import NO_REMEDY, Execution, Resources, Settings, cell_name


def check_setting(project: Project, key: str, values: list[Any], source: str) -> None:
    """What can be told before Hydra composes it. `source` says where it was written."""
    if is_hydras(key):
        raise UserError(f"{key} ({source}) has an effect only in a sweep. Give it to `evenhand run -m`.")
    name = key.removeprefix(REMOVE)
    if is_learners(name):
        _check_learner(project, key, source)
    elif key in GROUPS and values != [None]:
        check_names(key, values, project.options(key))
    elif not any(known == key or is_removed(known, [key]) for known in DEFAULTS):
        within = [known for known in DEFAULTS if known.rpartition(".")[2] == name or known.startswith(f"{name}.")]
        hint = f"Did you mean {within[0]!r}?" if within else suggest(name, DEFAULTS, most=40)
        raise UserError(f"There is no setting {name!r} ({source}). {hint}")


def _check_learner(project: Project, key: str, source: str) -> None:
    group, name, parameter, *_ = *key.removeprefix(REMOVE).split(".", 2), "", ""
    if not (parameter or (name and key.startswith(REMOVE))):
        listed = LEARNER_GROUPS[group]
        raise UserError(f"{key} ({source}) is not a setting. Set {listed}, or {group}.<name>.<parameter>.")
    files = project.options(group)
    check_names(group, [name], files)
    if parameter and not parameter[0].isdecimal() and is_chain(files[name]):
        raise UserError(f"{name} is a chain. Number the step, as in {group}.{name}.0.{parameter}.")


def check_names(kind: str, names: Iterable[Any], valid: Collection[str]) -> None:
    for name in names:
        if not isinstance(name, str) or name not in valid:
            raise UserError(f"There is no {kind} {as_text(name)!r}. {suggest(as_text(name), valid, most=60)}")


def validate(composed: dict[str, Any], root: Path, names_remedies: bool) -> tuple[Settings, Execution]:
    """The settings that results depend on, and those that only say how to run."""
    if not composed.get("data", {}).get("path"):
        raise UserError("No table was named. Set data.path=FILE and data.target=COLUMN.")
    for key in LIST_KEYS:
        _make_list(composed, key)
    try:
        written = Written.model_validate(composed | _grid(composed))
    except ValidationError as error:
        raise UserError("\n".join(_explain(fault) for fault in error.errors())) from None
    if written.jobs == 0:
        raise UserError("jobs cannot be 0. Set a number of worker processes, or -1 for one on each core.")
    if written.engine.address and written.engine.name != "dask":
        raise UserError("engine.address names a Dask scheduler. Set engine=dask as well, or leave it out.")
    settings = Settings(**{key: getattr(written, key) for key in Settings.model_fields})
    _check_goal(settings, names_remedies)
    _check_champion(settings)
    resources = {key: getattr(written, key) for key in Resources.model_fields}
    return settings, Execution(**resources, home=root, out=Path(written.out or root))


def _make_list(composed: dict[str, Any], key: str) -> None:
    *section, name = key.split(".")
    holder = composed.get(section[0], {}) if section else composed
    if name in holder and not isinstance(holder[name], list):
        holder[name] = [] if holder[name] is None else [holder[name]]


def _grid(composed: dict[str, Any]) -> dict[str, Any]:
    """Narrows the catalogue to what this run uses, so that editing another model makes nothing stale."""
    catalogue = composed["model"]
    check_names("model", composed.get("models", []), catalogue)
    check_names("remedy", composed.get("remedies", []), composed["remedy"])
    models = list(dict.fromkeys(composed.get("models", [])))
    remedies = list(dict.fromkeys(composed.get("remedies", [])))
    needed = list(models)
    for name in needed:  # grows while it is read, since a vote may have a vote as a member
        _make_list(catalogue[name], "members")
        members = catalogue[name].get("members", [])
        check_names(f"model for {name} to count the vote of:", members, [key for key in catalogue if key != name])
        needed.extend(member for member in dict.fromkeys(members) if member not in needed)
    return {
        "models": models,
        "remedies": remedies,
        "model": {name: catalogue[name] for name in needed},
        "remedy": {name: composed["remedy"][name] for name in dict.fromkeys([*remedies, NO_REMEDY])},
    }


def _explain(fault: Any) -> str:
    place = fault["loc"]
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in place).lstrip(".")
    if fault["type"] == "extra_forbidden":
        return f"There is no setting {key!r}. {suggest(str(place[-1]), _keys_beside(place))}"
    if fault["type"] == "missing":
        where = f"conf/{place[0]}/{place[1]}.yaml" if place[0] in LEARNER_GROUPS else key.rpartition(".")[0]
        return f"{where or 'The preset'} needs a value for {place[-1]!r}."
    if fault["type"] == "model_type":
        return f"{key} cannot be {as_text(fault['input'])}: it needs the keys {', '.join(_keys_beside((*place, '')))}."
    if fault["type"] == "literal_error":
        valid = fault["ctx"]["expected"].replace(" or ", ", ").replace("'", "").split(", ")
        return f"{key} cannot be {as_text(fault['input'])!r}. {suggest(as_text(fault['input']), valid)}"
    if fault["type"] == "too_short":
        return f"{key} is empty. Name at least one."
    return f"{key} cannot be {as_text(fault['input'])}. {fault['msg'].replace('Input', 'It', 1)}."


def _keys_beside(place: tuple[str | int, ...]) -> list[str]:
    section: Any = Written
    for part in place[:-1]:
        section = get_args(section)[0] if isinstance(part, int) else section.model_fields[part].annotation
    return list(section.model_fields)


def _check_goal(settings: Settings, names_remedies: bool) -> None:
    example = "Set costs, as in costs=[{truth: bad, predicted: good, cost: 5}]."
    if settings.metric == "cost" and not settings.costs:
        raise UserError(f"metric=cost needs the cost of each mistake. {example}")
    for name, spec in settings.remedy.items():
        if spec.needs_costs and not settings.costs and names_remedies:  # a preset may offer it in vain
            raise UserError(f"The remedy {name} needs the cost of each mistake. {example}")
    pairs = [(cost.truth, cost.predicted) for cost in settings.costs]
    for truth, predicted in pairs:
        if pairs.count((truth, predicted)) > 1:
            raise UserError(f"costs lists truth {truth!r} with predicted {predicted!r} twice. Keep one.")
    for requirement in settings.require:
        if not (requirement.recall or requirement.precision or requirement.rate):
            raise UserError(f"The requirement for {requirement.label!r} needs a recall, a precision or a rate.")


def _check_champion(settings: Settings) -> None:
    valid = ["auto", "single", *(cell_name(model, remedy) for model in settings.models for remedy in settings.remedies)]
    if settings.champion not in valid:
        raise UserError(
            f"champion={settings.champion} is not a cell of this run's models and remedies. "
            + suggest(settings.champion, valid, most=12)
        )
