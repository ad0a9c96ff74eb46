"""Composes `conf/`, `params.yaml` and the command line. This is the one module that imports Hydra."""

import glob
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from threading import RLock
from typing import Any

import yaml
from hydra import compose, initialize
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob, Quote, QuotedString
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from evenhand.errors import UserError
from evenhand.project.configuration.keys import GROUP_OF, GROUPS, LEARNER_GROUPS, section_of
from evenhand.project.location import Project

_PRIMARY = "evenhand_primary"
_ONE_AT_A_TIME = RLock()
_LABEL_KEYS = ("data", "costs", "require")


class Swept(list[Any]):
    """The values of `range(1,4)` and its like. A sweeper gets the text, since `interval(0,1)` has no list of values."""

    text: str


@dataclass(frozen=True)
class Launched:
    """One job of a multirun."""

    number: int
    settings: dict[str, Any]
    at_once: int  # how many jobs the launcher runs side by side; -1 is one for each core


def compose_settings(project: Project, overrides: dict[str, Any]) -> dict[str, Any]:
    """The files of `conf/` with dotted keys set over them."""
    with _hydra(project):
        return _plain(_compose(overrides))


def compose_groups(project: Project, groups: dict[str, str]) -> dict[str, Any]:
    """The files of `conf/` under a preset and an engine. It is remembered, as a program may ask hundreds of times."""
    files = tuple((file, file.read_bytes()) for folder in project.conf_folders for file in folder.rglob("*.yaml"))
    return deepcopy(_composed(project, tuple(groups.items()), files))


@lru_cache(8)
def _composed(project: Project, groups: tuple[tuple[str, str], ...], _files: object) -> dict[str, Any]:
    return compose_settings(project, dict(groups))


def hydra_settings(project: Project, overrides: dict[str, Any]) -> dict[str, Any]:
    """Hydra's own: its launcher, its sweeper and so on."""
    with _hydra(project):
        own: Any = OmegaConf.to_container(_compose(overrides).hydra, enum_to_str=True)
        return own


def _compose(overrides: dict[str, Any]) -> DictConfig:
    return compose(_PRIMARY, [_argument(key, [value]) for key, value in overrides.items()], return_hydra_config=True)


def launch(project: Project, choices: dict[str, list[Any]], job: Callable[[Launched], float], work: Path) -> None:
    """A Hydra multirun over the choices, in which a job gives its score. Hydra's own files go to the folder `work`."""

    def task(config: DictConfig) -> float:
        hydra: Any = HydraConfig.get()
        settings = _plain(config, hydra.runtime.choices)
        return job(Launched(hydra.job.num, settings, at_once=hydra.launcher.get("n_jobs", 1)))

    own: dict[str, list[Any]] = {"hydra.sweep.dir": [_literal(work.as_posix())], "hydra.output_subdir": [None]}
    quiet = {"hydra/hydra_logging": ["none"], "hydra/job_logging": ["none"]}
    with _hydra(project):
        hydra = GlobalHydra.instance().hydra
        assert hydra is not None
        arguments = [_argument(key, values) for key, values in (own | quiet | choices).items()]
        hydra.multirun(_PRIMARY, task, arguments, with_log_configuration=False)


def expand_sweep(project: Project, key: str, text: str) -> list[Any] | None:
    """The values of one of Hydra's functions, such as `range(1,4)` or `glob(soft*)`; None for any other text."""
    if not re.fullmatch(r"(range|choice|sort|shuffle|glob|interval|tag|int|float)\(.*\)", text):
        return None
    try:
        override = OverridesParser.create().parse_override(f"key={text}")
        if isinstance(pattern := override.value(), Glob):
            return _matches(project, key, pattern)
        values = [] if override.is_interval_sweep() else override.sweep_iterator()
        swept = Swept(value.text if isinstance(value, QuotedString) else value for value in values)
    except HydraException as error:
        raise UserError(f"Cannot read {text}: {error}") from None
    swept.text = text
    return swept


def _matches(project: Project, key: str, pattern: Glob) -> list[str]:
    """Among a group's names or, for a table, among files."""
    if key in GROUP_OF:
        names = list(project.options(GROUP_OF[key]))
    elif key == "data.path":
        names = sorted({file for include in pattern.include for file in glob.glob(include)})  # noqa: PTH207
    else:
        raise UserError(f"glob() does not apply to {key}. It chooses among {', '.join(GROUP_OF)} or data.path.")
    if not (found := pattern.filter(names)):
        raise UserError(f"Nothing matches glob({', '.join(pattern.include)}) for {key}.")
    return found


@contextmanager
def _hydra(project: Project) -> Iterator[None]:
    store = ConfigStore.instance()
    search = [f"file://{_literal(folder.as_posix())}" for folder in project.conf_folders]
    store.store(_PRIMARY, {"defaults": ["config", "_self_"], "hydra": {"searchpath": search}})
    entries = [{f"/{group}@{group}.{name}": name} for group in LEARNER_GROUPS for name in project.options(group)]
    store.store("catalogue", {"defaults": [*entries, "_self_"]}, package="_global_")
    try:
        with _callers_hydra_aside(), initialize(config_path=None, job_name="evenhand", version_base="1.3"):
            yield
    except (HydraException, OmegaConfBaseException, yaml.YAMLError, UnicodeDecodeError) as error:
        cause = f"\n{error.__cause__}" if error.__cause__ else ""
        raise UserError(f"Cannot compose the settings in conf/: {error}{cause}") from None


@contextmanager
def _callers_hydra_aside() -> Iterator[None]:
    """Hydra is one to a process, and the program that calls Evenhand may be using it."""
    with _ONE_AT_A_TIME:
        theirs = GlobalHydra.instance().hydra
        GlobalHydra.instance().clear()
        try:
            yield
        finally:
            GlobalHydra.instance().clear()
            if theirs:
                GlobalHydra.instance().initialize(theirs)


def _plain(config: DictConfig, chosen: dict[str, Any] | None = None) -> dict[str, Any]:
    preset = (chosen or config.hydra.runtime.choices).get("preset")
    if preset is None or "model" not in config:
        raise UserError("The `defaults` of config.yaml must list catalogue, engine and preset, as Evenhand's own does.")
    ours = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
    settings: Any = OmegaConf.to_container(ours, resolve=True, throw_on_missing=False)
    if isinstance(settings.get("preset"), dict):
        raise UserError(f"The first line of conf/preset/{preset}.yaml must be `# @package _global_`.")
    if settings.get("preset", preset) != preset or not isinstance(settings["engine"], dict):
        raise UserError("Choose the preset and the engine in params.yaml, or under `defaults` in conf/config.yaml.")
    return settings | {"preset": preset}


def _argument(key: str, values: list[Any]) -> str:
    """An override in Hydra's grammar. `++` sets a key whether or not a file holds it."""
    if key in GROUPS or "/" in key:
        return f"{key}={','.join(values)}"
    literal = section_of(key) in _LABEL_KEYS
    text = values.text if isinstance(values, Swept) else ",".join(_element(value, literal) for value in values)
    return f"{'' if key.startswith('hydra.') else '++'}{key}={text}"


def _element(value: Any, literal: bool) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{_element(item, literal)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(_element(item, literal) for item in value) + "]"
    if isinstance(value, str):
        return QuotedString(_literal(value) if literal else value, Quote.single).with_quotes()
    return "null" if value is None else str(value)


def _literal(text: str) -> str:
    """Keeps OmegaConf from reading `${x}` in a path, a column name or a label as an interpolation."""
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", text)
