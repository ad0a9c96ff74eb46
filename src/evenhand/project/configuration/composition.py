"""Composes `conf/`, `params.yaml` and the command line. This is the one module that imports Hydra."""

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
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from evenhand.errors import UserError
from evenhand.project.configuration.overrides import LEARNER_GROUPS
from evenhand.project.location import Project

GROUPS = ("preset", "engine")
_PRIMARY = "evenhand_primary"
_ONE_AT_A_TIME = RLock()
_LABEL_KEYS = ("data", "costs", "require")


@dataclass(frozen=True)
class Launched:
    """One job of a multirun."""

    number: int
    settings: dict[str, Any]
    at_once: int  # how many jobs the launcher runs side by side; -1 is one for each core


def compose_settings(project: Project, overrides: dict[str, Any]) -> dict[str, Any]:
    """The files of `conf/` with dotted keys set over them."""
    with _hydra(project):
        arguments = [_argument(key, [value]) for key, value in overrides.items()]
        return _plain(compose(_PRIMARY, arguments, return_hydra_config=True))


def compose_groups(project: Project, groups: dict[str, str]) -> dict[str, Any]:
    """The files of `conf/` under a preset and an engine. It is remembered, as a program may ask hundreds of times."""
    files = [file for folder in project.conf_folders for file in folder.rglob("*.yaml")]
    return deepcopy(_composed(project, tuple(groups.items()), tuple(file.read_bytes() for file in files), tuple(files)))


@lru_cache(8)
def _composed(project: Project, groups: tuple[tuple[str, str], ...], *_files: object) -> dict[str, Any]:
    return compose_settings(project, dict(groups))


def launch(project: Project, choices: dict[str, list[Any]], job: Callable[[Launched], Any], work: Path) -> list[Any]:
    """A Hydra multirun over every combination of the choices. Hydra's own files go to the folder `work`."""

    def task(config: DictConfig) -> Any:
        hydra: Any = HydraConfig.get()
        settings = _plain(config, hydra.runtime.choices)
        return job(Launched(hydra.job.num, settings, at_once=hydra.launcher.get("n_jobs", 1)))

    own: dict[str, list[Any]] = {"hydra.sweep.dir": [_literal(work.as_posix())], "hydra.output_subdir": [None]}
    quiet = {"hydra/hydra_logging": ["none"], "hydra/job_logging": ["none"]}
    with _hydra(project):
        hydra = GlobalHydra.instance().hydra
        assert hydra is not None
        arguments = [_argument(key, values) for key, values in (own | quiet | choices).items()]
        batches = hydra.multirun(_PRIMARY, task, arguments, with_log_configuration=False)
    return [result.return_value for batch in batches for result in batch]


def expand_sweep(text: str) -> list[Any] | None:
    """The values of Hydra's `range(1,4)` or `choice(a,b)`; None for any other text."""
    if not re.fullmatch(r"(range|choice|sort|shuffle)\(.*\)", text):
        return None
    try:
        values = OverridesParser.create().parse_override(f"key={text}").sweep_iterator()
        return [value.text if isinstance(value, QuotedString) else value for value in values]
    except HydraException as error:
        raise UserError(f"Cannot read {text}: {error}") from None


@contextmanager
def _hydra(project: Project) -> Iterator[None]:
    folders: list[Path] = project.conf_folders
    store = ConfigStore.instance()
    search = [f"file://{_literal(folder.as_posix())}" for folder in folders]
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
    preset = (chosen or config.hydra.runtime.choices)["preset"]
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
    literal = key.split(".")[0] in _LABEL_KEYS
    return f"{'' if key.startswith('hydra.') else '++'}{key}={','.join(_element(value, literal) for value in values)}"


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
