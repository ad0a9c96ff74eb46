"""Each fold's encoded rows and remedies' samples, on disk as arrays that workers share by memory map."""

import hashlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from evenhand.data.encoding import Layout
from evenhand.learning.crossfit import FoldData
from evenhand.learning.rows import Rows, Sample
from evenhand.runtime.files import read_json, write_json
from evenhand.runtime.paths import Paths

SAMPLE_ARRAYS = ("copies", "class_weights", "synthetic", "synthetic_labels")


def write_fold(fold: FoldData, number: int, paths: Paths) -> dict[str, Any]:
    """Returns the fold's entry for the index. Its digests are what the fit cache knows the data by."""
    folder = paths.resampled / f"fold{number}"
    arrays = {"matrix": fold.rows.matrix, "labels": fold.rows.labels, "scored": fold.scored, "truth": fold.truth}
    samples = {
        remedy: {
            "digest": _save(folder / remedy, {name: getattr(sample, name) for name in SAMPLE_ARRAYS}),
            "notes": sample.notes,
            "counts": sample.counts(fold.rows),
            "class_weights": sample.class_weights,
            "rows": int(np.count_nonzero(sample.copies)),
        }
        for remedy, sample in fold.samples.items()
    }
    return {"digest": _save(folder, arrays), "layout": asdict(fold.rows.layout), "samples": samples}


def write_index(index: dict[str, Any], paths: Paths) -> None:
    write_json(paths.resampled / "index.json", index)


def read_index(paths: Paths) -> dict[str, Any]:
    return read_json(paths.resampled / "index.json")


def read_folds(paths: Paths) -> list[FoldData]:
    index, folds = read_index(paths), []
    for number, entry in enumerate(index["folds"]):
        folder = paths.resampled / f"fold{number}"
        matrix, labels, scored, truth = _load(folder, ("matrix", "labels", "scored", "truth"))
        samples = {}
        for remedy, facts in entry["samples"].items():
            copies, class_weights, synthetic, synthetic_labels = _load(folder / remedy, SAMPLE_ARRAYS)
            samples[remedy] = Sample(copies, class_weights, synthetic, synthetic_labels, tuple(facts["notes"]))
        rows = Rows(matrix, labels, Layout(**entry["layout"]), np.array(index["costs"]))
        folds.append(FoldData(rows, samples, scored, truth))
    return folds


def read_truths(paths: Paths) -> list[np.ndarray]:
    folds = range(len(read_index(paths)["folds"]))
    return [load_array(paths.resampled / f"fold{number}" / "truth.npy") for number in folds]


def load_array(file: Path) -> np.ndarray:
    """Only large files are mapped: each map holds a file open, and a run has hundreds of small ones."""
    return np.asarray(np.load(file, mmap_mode="r" if file.stat().st_size > 4_000_000 else None))


def _save(folder: Path, arrays: dict[str, np.ndarray]) -> str:
    folder.mkdir(parents=True, exist_ok=True)
    digest = hashlib.sha256()
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array)
        digest.update(f"{array.dtype}{array.shape}".encode())
        digest.update(np.ascontiguousarray(array).reshape(-1).data)
    return digest.hexdigest()


def _load(folder: Path, names: tuple[str, ...]) -> list[np.ndarray]:
    return [load_array(folder / f"{name}.npy") for name in names]
