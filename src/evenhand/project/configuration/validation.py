"""Turns composed settings into typed ones, or says what is wrong with them."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, Field, ValidationError

from evenhand.errors import UserError, suggest
from evenhand.project.configuration.overrides import LIST_KEYS, as_text
from evenhand.settings import NO_REMEDY, EngineSettings, Execution, Settings, cell_name

EXECUTION_KEYS = ("jobs", "engine", "cache_gb", "out")


class _Written(Settings):
    """Every key that a user may write."""

    jobs: int = Execution().jobs
    engine: EngineSettings = EngineSettings()
    cache_gb: float = Field(default=Execution().cache_gb, ge=0)
    out: str | None = None


def known_keys(section: type[BaseModel] = _Written, prefix: str = "") -> dict[str, Any]:
    """Each dotted key with its default."""
    keys: dict[str, Any] = {}
    for name, field in section.model_fields.items():
        if isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel):
            keys |= known_keys(field.annotation, f"{prefix}{name}.")
        elif name not in ("model", "remedy"):
            keys[prefix + name] = None if field.is_required() else field.default
    return {"engine" if key == "engine.name" else key: default for key, default in keys.items()}


def check_key(key: str, source: str) -> None:
    group, *rest = key.split(".")
    if group in ("model", "remedy"):
        if len(rest) < 2:
            plural = "models" if group == "model" else "remedies"
            raise UserError(f"{key} ({source}) is not a setting. Set {plural}, or {group}.<name>.<parameter>.")
    elif key not in known_keys():
        within = [known for known in known_keys() if known.rpartition(".")[2] == key or known.startswith(f"{key}.")]
        hint = f"Did you mean {within[0]!r}?" if within else suggest(key, known_keys(), most=40)
        raise UserError(f"There is no setting {key!r} ({source}). {hint}")


def check_names(kind: str, names: Iterable[Any], valid: Collection[str]) -> None:
    for name in names:
        if not isinstance(name, str) or name not in valid:
            raise UserError(f"There is no {kind} {as_text(name)!r}. {suggest(as_text(name), valid, most=60)}")


def validate(composed: dict[str, Any], names_remedies: bool) -> tuple[Settings, dict[str, Any]]:
    """The settings that results depend on, and the values of those that only say how to run."""
    if not composed.get("data", {}).get("path"):
        raise UserError("No table was named. Set data.path=FILE and data.target=COLUMN.")
    for key in LIST_KEYS:
        _make_list(composed, key)
    try:
        written = _Written.model_validate(composed | _grid(composed))
    except ValidationError as error:
        raise UserError("\n".join(_explain(fault) for fault in error.errors())) from None
    if written.jobs == 0:
        raise UserError("jobs cannot be 0. Set a number of worker processes, or -1 for one on each core.")
    if written.engine.address and written.engine.name != "dask":
        raise UserError("engine.address names a Dask scheduler. Set engine=dask as well, or leave it out.")
    settings = Settings(**{key: getattr(written, key) for key in Settings.model_fields})
    _check_goal(settings, names_remedies)
    _check_champion(settings)
    execution = {key: getattr(written, key) for key in EXECUTION_KEYS}
    return settings, execution | {"out": written.out and Path(written.out)}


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
        where = f"conf/{place[0]}/{place[1]}.yaml" if place[0] in ("model", "remedy") else key.rpartition(".")[0]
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
    section: Any = _Written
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
