"""The champion's folder: skops data and a JSON manifest, which together are also an MLflow model."""

import json
import sys
import zlib
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile

import skops.io
from skops.io.exceptions import UntrustedTypesFoundException

from evenhand.champion.card import TRUST_VARIABLE, mlflow_files
from evenhand.champion.predictor import Predictor
from evenhand.champion.trusted_types import TRUSTED_TYPES
from evenhand.errors import UserError
from evenhand.files import read_json, replacing
from evenhand.table.schema import Schema
from evenhand.versions import MODEL_LIBRARIES, installed

FORMAT = 2
MANIFEST = "champion.json"
WEIGHTS = "champion.skops"


def save_champion(predictor: Predictor, folder: Path) -> None:
    """A failure while writing leaves an earlier champion as it was."""
    champion, schema = predictor.champion, predictor.schema
    manifest: dict[str, Any] = {
        "format": FORMAT,
        "name": champion.name,
        "versions": installed("evenhand", *MODEL_LIBRARIES),
    }
    manifest["settings"] = predictor.settings
    texts = {
        MANIFEST: json.dumps(manifest | {"schema": schema.model_dump(mode="json")}, indent=2, ensure_ascii=False),
        **mlflow_files(champion.name, list(schema.kinds), champion.classes),
    }
    with ExitStack() as renames:
        for name, text in texts.items():
            renames.enter_context(replacing(folder / name)).write_text(text, encoding="utf-8", newline="\n")
        weights = renames.enter_context(replacing(folder / WEIGHTS))
        with _unindented_json():  # trees are mostly zeros, so the quickest compression saves most of the space
            skops.io.dump(champion, weights, compression=ZIP_DEFLATED, compresslevel=1)
        # The manifest goes first and comes back last, so a mix of two champions never loads.
        (folder / MANIFEST).unlink(missing_ok=True)


def load_champion(folder: Path, trust: Collection[str] = ()) -> Predictor:
    """`trust` names the user's own types. No module is imported on the file's word until all its types are trusted."""
    manifest = _read_manifest(folder)
    changed = _changed_versions(manifest["versions"])
    trusted = TRUSTED_TYPES | set(trust)
    try:
        champion = skops.io.load(folder / WEIGHTS, trusted=sorted(trusted))
        schema = Schema.model_validate(manifest["schema"])
    except UntrustedTypesFoundException as error:
        unknown = sorted(set(skops.io.get_untrusted_types(file=folder / WEIGHTS)) - trusted)
        raise UserError(
            f"The champion in {folder} holds types that Evenhand does not know. If you trust their code, name them: "
            f"--trust {' '.join(unknown)} (under MLflow, {TRUST_VARIABLE}={','.join(unknown)}). {changed}".strip()
        ) from error
    except ImportError as error:
        raise UserError(
            f"The champion in {folder} needs the module {error.name!r}. Install it, or run from the folder that "
            f"holds it. {changed}".strip()
        ) from error
    except (BadZipFile, zlib.error, OSError, AttributeError, KeyError, TypeError, ValueError) as error:
        advice = changed or "It may be damaged: copy it again, or run the comparison again."
        raise UserError(f"The champion in {folder} cannot be loaded ({error}). {advice}") from error
    if changed:
        print(f"Warning: the champion may predict differently here. {changed}", file=sys.stderr)
    return Predictor(champion, schema, manifest["settings"])


def _read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest = read_json(folder / MANIFEST)
    except (OSError, ValueError) as error:
        raise UserError(
            f"{folder} is not a whole champion: it has no readable {MANIFEST}. "
            "Name the models/champion folder of a finished run."
        ) from error
    if manifest.get("format") != FORMAT:
        raise UserError(
            f"The champion in {folder} has format {manifest.get('format')}, and this Evenhand reads format {FORMAT}. "
            "Use the Evenhand that saved it, or run the comparison again."
        )
    return manifest


def _changed_versions(saved: dict[str, str]) -> str:
    """A sentence on the libraries that differ here, or nothing."""
    here = _by_module(installed("evenhand", *MODEL_LIBRARIES))
    changes = [
        f"{name} {version} (here: {here.get(name, 'absent')})"
        for name, version in _by_module(saved).items()
        if here.get(name) != version
    ]
    fix = "Install the versions in its requirements.txt, or run the comparison again."
    return f"It was saved with {', '.join(changes)}. {fix}" if changes else ""


def _by_module(versions: dict[str, str]) -> dict[str, str]:
    return {name.removesuffix("-cpu"): version for name, version in versions.items()}


@contextmanager
def _unindented_json() -> Iterator[None]:
    """skops indents its index and has no option not to. For a forest that takes two thirds of the time."""
    writer = vars(sys.modules[skops.io.dump.__module__])
    writer["json"] = SimpleNamespace(**vars(json) | {"dumps": lambda state, **_: json.dumps(state)})
    try:
        yield
    finally:
        writer["json"] = json
