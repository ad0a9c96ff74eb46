"""The champion's folder: skops data and a JSON manifest, which together are also an MLflow model."""

import json
import sys
import zlib
from collections.abc import Collection
from contextlib import ExitStack
from pathlib import Path
from pickle import PicklingError
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile

import skops.io
from skops.io.exceptions import UnsupportedTypeException, UntrustedTypesFoundException

from evenhand.champion import format_1
from evenhand.champion.card import CODE_FILES, mlflow_files
from evenhand.champion.model import Champion
from evenhand.champion.packing import TAG_OF, pack, unpack
from evenhand.champion.predictor import Predictor
from evenhand.champion.profile import Profile
from evenhand.champion.trusted_types import TRUSTED_TYPES
from evenhand.errors import UserError
from evenhand.files import read_json, replacing
from evenhand.table.encoding.text import Meaning
from evenhand.table.schema import Schema
from evenhand.versions import EMBEDDING_LIBRARIES, MODEL_LIBRARIES, by_module, installed, needed_for

FORMAT = 2
MANIFEST = "champion.json"
WEIGHTS = "champion.skops"
PROFILE = "profile.json"
TRUST_VARIABLE = "EVENHAND_TRUST"


def save_champion(predictor: Predictor, folder: Path) -> None:
    """A failure while writing leaves an earlier champion as it was."""
    weights, types = _weights(predictor.champion)
    libraries = needed_for(name.partition(".")[0] for name in types)
    if any(isinstance(part, Meaning) for part in predictor.champion.encoder.texts):
        libraries |= installed(*EMBEDDING_LIBRARIES)
    manifest = {
        "format": FORMAT,
        "name": predictor.champion.name,
        "versions": installed("evenhand") | libraries,
        "settings": predictor.settings,
        "profile": predictor.profile is not None,
        "schema": predictor.schema.model_dump(mode="json"),
    }
    files = {MANIFEST: json.dumps(manifest, indent=2, ensure_ascii=False).encode(), WEIGHTS: weights}
    if predictor.profile:
        files[PROFILE] = predictor.profile.model_dump_json().encode()
    with ExitStack() as renames:
        for name, content in (files | mlflow_files(predictor, weights, libraries)).items():
            renames.enter_context(replacing(folder / name)).write_bytes(content)
        # The manifest goes first and comes back last, so a mix of two champions never loads.
        for earlier in (folder / MANIFEST, *folder.glob(CODE_FILES)):
            earlier.unlink(missing_ok=True)


def _weights(champion: Champion) -> tuple[bytes, list[str]]:
    """The skops file, and the types in it that are neither plain data nor scikit-learn's estimators."""
    failure = f"The champion {champion.name} cannot be saved"
    fix = (
        "Define your functions and classes with `def` and `class` at the top level of a module or a notebook cell, "
        "and leave whatever is not data out of your learner's __getstate__."
    )
    try:
        weights = skops.io.dumps(pack(champion), compression=ZIP_DEFLATED, compresslevel=1)
    except (UnsupportedTypeException, PicklingError, RecursionError, TypeError) as error:
        raise UserError(f"{failure} ({error}). {fix}") from error
    types = skops.io.get_untrusted_types(data=weights)
    for name in types:
        module, _, attribute = name.rpartition(".")
        if not hasattr(sys.modules.get(module), attribute):
            raise UserError(f"{failure}: it holds {name}, which could not be found again by name. {fix}")
    return weights, types


def load_champion(folder: Path, trust: Collection[str] = ()) -> Predictor:
    """`trust` names the user's own types. No module is imported on the file's word until all its types are trusted."""
    manifest = _read_manifest(folder)
    changed = _changed_versions(manifest["versions"])
    try:
        champion = _read_weights(folder, manifest["format"], {*TRUSTED_TYPES, *TAG_OF, *trust})
        schema = Schema.model_validate(manifest["schema"])
        profile = Profile.model_validate_json((folder / PROFILE).read_bytes()) if manifest.get("profile") else None
    except UserError as error:
        raise UserError(f"The champion in {folder} {error} {changed}".strip()) from error
    except (BadZipFile, zlib.error, OSError, AttributeError, KeyError, TypeError, ValueError) as error:
        advice = changed or "It may be damaged, or from a newer Evenhand: copy it again, or run the comparison again."
        raise UserError(f"The champion in {folder} cannot be loaded ({error}). {advice}") from error
    if changed:
        print(f"Warning: the champion may predict differently here. {changed}", file=sys.stderr)
    return Predictor(champion, schema, manifest.get("settings", {}), profile)


def _read_weights(folder: Path, number: int, trusted: set[str]) -> Champion:
    weights = format_1.with_modules_renamed(folder / WEIGHTS) if number == 1 else (folder / WEIGHTS).read_bytes()
    try:
        stored = skops.io.loads(weights, trusted=sorted(trusted))
    except UntrustedTypesFoundException as error:
        unknown = sorted(set(skops.io.get_untrusted_types(data=weights)) - trusted)
        raise UserError(
            f"holds types that Evenhand does not know. If you trust their code, name them: --trust {' '.join(unknown)} "
            f"(in Python, trust={unknown}; under MLflow, {TRUST_VARIABLE}={','.join(unknown)})."
        ) from error
    except ImportError as error:
        raise UserError(
            f"needs the module {error.name!r}. Install it, or run from the folder that holds it."
        ) from error
    except AttributeError as error:
        if error.obj is not sys.modules["__main__"]:
            raise
        raise UserError(
            f"needs {error.name}, which a notebook or script defined. Run that definition before loading it. "
            "For commands and servers, move it to a module and compare again."
        ) from error
    return format_1.upgraded(stored) if number == 1 else unpack(stored)


def _read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest = read_json(folder / MANIFEST)
    except (OSError, ValueError) as error:
        raise UserError(
            f"{folder} is not a whole champion: it has no readable {MANIFEST}. "
            "Name the models/champion folder of a finished run."
        ) from error
    if manifest.get("format") not in (1, FORMAT):
        raise UserError(
            f"The champion in {folder} has format {manifest.get('format')}, and this Evenhand reads up to {FORMAT}. "
            "Use the Evenhand that saved it, or run the comparison again."
        )
    return manifest


def _changed_versions(saved: dict[str, str]) -> str:
    """A sentence on the libraries that differ here, or nothing."""
    here = by_module(installed(*saved, *MODEL_LIBRARIES))
    changes = [
        f"{name} {version} (here: {here.get(name, 'absent')})"
        for name, version in by_module(saved).items()
        if name != "evenhand" and here.get(name) != version
    ]
    fix = "Install the versions in its requirements.txt, or run the comparison again."
    return f"It was saved with {', '.join(changes)}. {fix}" if changes else ""
